load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "cache",
    testonly = True,
    srcs = ["cache.cc"],
    hdrs = ["cache.h"],
    visibility = ["//hw_tests:__subpackages__"],
)
