load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "toml",
    srcs = ["toml.cc"],
    hdrs = ["toml.h"],
    visibility = ["//:project"],
    deps = [
        "//src/fabric:ids",
        "//third_party:toml",
    ],
)
