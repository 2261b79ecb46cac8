load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "check",
    srcs = ["check.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//verify/cli:load",
        "//verify/cli/snapshot:live",
        "//verify/health",
    ],
)
