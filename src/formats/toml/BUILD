load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "toml",
    srcs = ["toml.cc"],
    hdrs = ["toml.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//src/fabric:ids",
        "//third_party:toml",
    ],
)
