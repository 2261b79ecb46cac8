load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "diff",
    srcs = ["diff.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//src/formats/multicast:mad_trace",
        "//verify/cli:load",
        "//verify/diff",
        "//verify/trace:port_finder",
    ],
)
