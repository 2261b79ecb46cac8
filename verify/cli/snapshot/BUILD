load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "live",
    srcs = ["live.cc"],
    hdrs = ["live.h"],
    visibility = ["//verify/cli:__subpackages__"],
    deps = [
        "//verify/cli:command",
        "//verify/cli/options",
        "//verify/live",
    ],
)

ib_library(
    name = "snapshot",
    srcs = ["snapshot.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        ":live",
        "//src/live",
        "//verify/report:printable",
    ],
)
