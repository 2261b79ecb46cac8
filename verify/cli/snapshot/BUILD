load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "snapshot",
    srcs = ["snapshot.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = ["//verify/cli:load"],
)
