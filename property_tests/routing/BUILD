load("//ci:rules.bzl", "ib_library", "ib_test")
load("//property_tests/mutants:mutants.bzl", "mutant_test")

ib_library(
    name = "trees",
    testonly = True,
    hdrs = ["trees.h"],
    visibility = ["//property_tests:__subpackages__"],
    deps = ["//verify/generators"],
)

ib_library(
    name = "oracles",
    testonly = True,
    srcs = [
        "oracles.cc",
        "route_walk.cc",
        "route_walk.h",
    ],
    hdrs = ["oracles.h"],
    deps = [
        "//src/routing",
        "//src/routing/tree",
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
        "//src/routing/ftree",
        "//verify/generators",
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
    source = "//src/routing/ftree:ftree.cc",
) for fault, property in {
    "counts_routes_not_made": "CountersEqualTheRoutesMade",
    "no_guid_tie_break": "ClimbsInOneStrictTotalOrder",
    "second_key_one_sided": "ClimbsInOneStrictTotalOrder",
    "secondary_paths_skip_a_group": "RoutesEverySwitchThatHasAnUpDownPath",
    "stale_least_down": "CachesTheLeastLoadedDownGroup",
    "stale_sort": "CountersEqualTheRoutesMade",
}.items()]
