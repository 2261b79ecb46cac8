load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "perftest_pair",
    testonly = True,
    srcs = ["perftest_pair.cc"],
    hdrs = ["perftest_pair.h"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = [
        "//hw_tests/rigs:rig",
        "//src/formats/perftest",
        "//verify:check",
    ],
)
