load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "failures",
    srcs = ["failures.cc"],
    hdrs = ["failures.h"],
    visibility = ["//src/formats:__subpackages__"],
    deps = ["//src/formats/input"],
)

ib_test(
    name = "failures_test",
    srcs = ["failures_test.cc"],
    deps = [":failures"],
)
