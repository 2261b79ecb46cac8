load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "toml",
    hdrs = ["endless_keys.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//src/fabric:ids",
        "//third_party:toml",
    ],
)
