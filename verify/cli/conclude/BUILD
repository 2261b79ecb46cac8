load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "conclude",
    srcs = ["conclude.cc"],
    hdrs = ["conclude.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//src/formats/input:output_file",
        "//verify:check",
        "//verify/cli:command",
        "//verify/report:json",
        "//verify/report:terminal",
        "//verify/report:version",
    ],
)
