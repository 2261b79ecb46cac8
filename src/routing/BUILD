load("//ci:rules.bzl", "ib_library", "ib_test")
load(":copts.bzl", "VECTORISED")

package_group(
    name = "parts",
    packages = [
        "//ci/benchmarks/routing",
        "//property_tests/routing",
        "//src/routing/...",
    ],
)

ib_library(
    name = "routing",
    srcs = ["router.cc"],
    hdrs = ["router.h"],
    copts = VECTORISED,
    visibility = ["//:reference_users"],
    deps = [
        "//src/routing/adaptive",
        "//src/routing/balanced",
        "//src/routing/detours",
        "//src/routing/ftree",
        "//src/routing/previous",
        "//src/routing/tree",
    ],
)

ib_library(
    name = "prepare",
    srcs = ["prepare.cc"],
    hdrs = ["prepare.h"],
    visibility = ["//:reference_users"],
    deps = ["//src/fabric/generate"],
)

ib_library(
    name = "testing",
    testonly = True,
    srcs = ["testing.cc"],
    hdrs = ["testing.h"],
    copts = ["-O1"],
    visibility = [":parts"],
    deps = [
        "//src/fabric/generate:damage",
        "//src/fabric/generate:tree_recipe",
        "//src/routing/balanced",
        "//third_party:gtest",
    ],
)

ib_test(
    name = "router_test",
    srcs = ["router_test.cc"],
    deps = [
        ":prepare",
        ":routing",
        ":testing",
    ],
)
