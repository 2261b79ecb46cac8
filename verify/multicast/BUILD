load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = [
    "//ci/benchmarks:__subpackages__",
    "//hw_tests:__subpackages__",
    "//property_tests:__subpackages__",
    "//verify:__subpackages__",
])

ib_library(
    name = "multicast",
    srcs = [
        "area.cc",
        "credit_loop_free.cc",
        "delivers.cc",
        "loop_free.cc",
        "minimal_tree.cc",
        "multicast_view.cc",
        "multicast_view.h",
        "requirements.h",
        "shared_mlid.cc",
        "tree_graph.cc",
        "tree_graph.h",
    ],
    hdrs = ["area.h"],
    deps = [
        "//src/fabric/multicast",
        "//src/formats/multicast",
        "//verify/evidence",
        "//verify/routing/credit",
        "//verify/routing/survey",
    ],
)

ib_test(
    name = "multicast_test",
    srcs = ["multicast_test.cc"],
    deps = [
        ":multicast",
        "//src/fabric/generate",
        "//verify/evidence:testing",
    ],
)
