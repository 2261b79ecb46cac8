load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "trace",
    srcs = ["trace.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//verify/cli:load",
        "//verify/trace",
        "//verify/trace:render",
    ],
)

ib_library(
    name = "port_finder",
    hdrs = ["port_finder.h"],
    visibility = ["//verify/cli:__subpackages__"],
    deps = ["//verify/trace:port_finder"],
)

ib_test(
    name = "trace_test",
    srcs = ["trace_test.cc"],
    deps = [
        "//verify/cli:testing",
    ],
)
