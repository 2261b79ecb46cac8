load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = [
    "//property_tests/checkers:__pkg__",
    "//verify:__subpackages__",
])

ib_library(
    name = "port_finder",
    srcs = ["port_finder.cc"],
    hdrs = ["port_finder.h"],
    deps = [
        "//src/fabric",
        "//src/formats/host_list",
        "//src/formats/input",
        "//third_party:absl",
    ],
)

ib_library(
    name = "trace",
    srcs = [
        "follow_route.cc",
        "follow_tree.cc",
        "journey.cc",
        "trace.cc",
    ],
    hdrs = [
        "follow_route.h",
        "follow_tree.h",
        "journey.h",
        "trace.h",
    ],
    deps = [
        ":port_finder",
        "//src/fabric/multicast",
        "//verify/evidence",
        "//verify/forwarding",
    ],
)

ib_library(
    name = "render",
    srcs = [
        "render.cc",
        "render_json.cc",
    ],
    hdrs = ["render.h"],
    deps = [
        ":trace",
        "//third_party:json",
        "//verify/report:printable",
    ],
)

ib_test(
    name = "trace_test",
    srcs = ["trace_test.cc"],
    deps = [
        ":render",
        "//src/fabric/generate",
        "//third_party:absl",
        "//verify/forwarding:testing",
    ],
)
