load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "diff",
    srcs = ["diff.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = ["//verify/cli:load"],
)
