load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "gen",
    srcs = ["gen.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = ["//verify/cli:load"],
)
