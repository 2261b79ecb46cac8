load("//ci:rules.bzl", "ib_library")

package(default_visibility = [
    "//property_tests/checkers:__pkg__",
    "//verify/multicast:__pkg__",
    "//verify/routing:__subpackages__",
])

ib_library(
    name = "dependency_graph",
    srcs = [
        "cyclic_components.cc",
        "dependency_graph.cc",
    ],
    hdrs = [
        "cyclic_components.h",
        "dependency_graph.h",
    ],
    deps = [
        "//src/fabric",
        "//third_party:boost_headers",
    ],
)

ib_library(
    name = "credit",
    srcs = [
        "credit_loop.cc",
        "turn_finder.cc",
    ],
    hdrs = [
        "credit_loop.h",
        "turn_finder.h",
    ],
    deps = [
        ":dependency_graph",
        "//verify/routing/survey",
    ],
)
