load("//ci:rules.bzl", "ib_library", "ib_test")
load("//property_tests/mutants:mutants.bzl", "mutant_test")

ib_library(
    name = "trees",
    testonly = True,
    srcs = ["trees.cc"],
    hdrs = ["trees.h"],
    visibility = ["//:reference_users"],
    deps = [
        ":tree_recipe",
        "//third_party:rapidcheck",
    ],
)

ib_library(
    name = "tree_recipe",
    testonly = True,
    srcs = ["tree_recipe.cc"],
    hdrs = ["tree_recipe.h"],
    visibility = ["//:reference_users"],
    deps = ["//src/fabric/generate"],
)

ib_library(
    name = "oracles",
    testonly = True,
    srcs = ["oracles.cc"],
    hdrs = ["oracles.h"],
    visibility = ["//:reference_users"],
    deps = [
        "//src/routing",
        "//src/routing:tree",
        "//verify:check",
        "//verify/traffic",
    ],
)

ib_library(
    name = "properties",
    testonly = True,
    srcs = ["router_properties.cc"],
    deps = [
        ":oracles",
        ":trees",
        "//src/routing:ftree",
    ],
    alwayslink = True,
)

ib_test(
    name = "router_test",
    deps = [":properties"],
)

ib_test(
    name = "quality_test",
    srcs = ["quality_test.cc"],
    deps = [
        ":oracles",
        "//src/fabric/generate",
        "//verify/evidence:testing",
    ],
)

[mutant_test(
    name = fault,
    filter = "FtreeEngine." + property,
    patch = "mutants/%s.patch" % fault,
    properties = ":properties",
    source = "//src/routing:ftree.cc",
) for fault, property in {
    "counts_routes_not_made": "CountersEqualTheRoutesMade",
    "no_guid_tie_break": "ClimbsInOneStrictTotalOrder",
    "second_key_one_sided": "ClimbsInOneStrictTotalOrder",
    "secondary_paths_skip_a_group": "RoutesEverySwitchThatHasAnUpDownPath",
    "stale_least_down": "CachesTheLeastLoadedDownGroup",
    "stale_sort": "CountersEqualTheRoutesMade",
}.items()]
