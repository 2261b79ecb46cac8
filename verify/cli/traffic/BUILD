load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "traffic",
    srcs = ["traffic.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//verify/cli:load",
        "//verify/traffic",
    ],
)
