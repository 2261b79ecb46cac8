load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = [
    "//ci/benchmarks:__subpackages__",
    "//hw_tests:__subpackages__",
    "//property_tests:__subpackages__",
    "//verify:__subpackages__",
])

ib_library(
    name = "switch_graph",
    srcs = [
        "levels.cc",
        "switch_graph.cc",
    ],
    hdrs = [
        "levels.h",
        "switch_graph.h",
    ],
    deps = [
        "//src/fabric",
        "//third_party:tbb",
    ],
)

ib_library(
    name = "forwarding",
    srcs = [
        "branch_graph.cc",
        "destination_classes.cc",
        "forwarding.cc",
        "route_tree.cc",
        "virtual_lanes.cc",
    ],
    hdrs = [
        "blame.h",
        "branch_graph.h",
        "destination_classes.h",
        "forwarding.h",
        "port_list.h",
        "route_tree.h",
        "virtual_lanes.h",
    ],
    deps = [
        ":switch_graph",
        "//third_party:absl",
        "//third_party:tbb",
    ],
)

ib_library(
    name = "testing",
    testonly = True,
    srcs = ["testing.cc"],
    hdrs = ["testing.h"],
    deps = [
        "//src/fabric",
        "//src/fabric/generate",
    ],
)

ib_test(
    name = "forwarding_test",
    srcs = [
        "forwarding_test.cc",
        "levels_test.cc",
    ],
    deps = [
        ":forwarding",
        ":testing",
        "//src/fabric/generate",
    ],
)
