load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "trace",
    srcs = ["trace.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = ["//verify/cli:load"],
)
