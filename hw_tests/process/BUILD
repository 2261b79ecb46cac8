load("//ci:rules.bzl", "ib_library")

# The former place of //src/process.
ib_library(
    name = "process",
    hdrs = ["process.h"],
    visibility = ["//visibility:public"],
    deps = ["//src/process"],
)
