load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "report",
    srcs = ["report.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//verify/cli:load",
        "//verify/cli/conclude",
        "//verify/gate:replaceable",
        "//verify/report:merge",
    ],
)
