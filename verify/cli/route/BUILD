load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "route",
    srcs = ["route.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = ["//verify/cli:load"],
)
