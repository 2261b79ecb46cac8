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

ib_test(
    name = "trace_test",
    srcs = ["trace_test.cc"],
    deps = [
        "//verify/cli:testing",
    ],
)
