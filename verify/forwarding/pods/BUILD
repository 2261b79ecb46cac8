load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "pods",
    srcs = ["pods.cc"],
    hdrs = ["pods.h"],
    visibility = ["//verify:__subpackages__"],
    deps = [
        "//src/fabric",
        "//verify/forwarding:switch_graph",
    ],
)
