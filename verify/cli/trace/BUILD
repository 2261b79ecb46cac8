load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "trace",
    srcs = [
        "follow_route.cc",
        "follow_tree.cc",
        "journey.h",
        "render.cc",
        "render_json.cc",
        "trace.cc",
    ],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        ":port_finder",
        "//src/fabric/multicast",
        "//third_party:json",
        "//verify/cli:load",
        "//verify/report:printable",
    ],
)

ib_library(
    name = "port_finder",
    srcs = ["port_finder.cc"],
    hdrs = ["port_finder.h"],
    visibility = ["//verify/cli:__subpackages__"],
    deps = [
        "//src/fabric",
        "//src/formats/input",
        "//third_party:absl",
    ],
)

ib_test(
    name = "trace_test",
    srcs = ["trace_test.cc"],
    deps = [
        "//verify/cli:testing",
    ],
)
