load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "conclude",
    srcs = ["conclude.cc"],
    hdrs = ["conclude.h"],
    visibility = ["//visibility:public"],
    deps = ["//verify/cli:command"],
)
