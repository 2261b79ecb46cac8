load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "conclude",
    srcs = [
        "conclude.cc",
        "gate.cc",
        "gate.h",
    ],
    hdrs = ["conclude.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//src/formats/input:output_file",
        "//verify:check",
        "//verify/cli:command",
        "//verify/report:baseline_file",
        "//verify/report:json",
        "//verify/report:junit",
        "//verify/report:terminal",
        "//verify/report:version",
        "//verify/report:whole_text",
        "//verify/report/html",
    ],
)
