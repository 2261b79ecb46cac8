load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "keep_for_test",
    testonly = True,
    srcs = ["keep_for_test.cc"],
    hdrs = ["keep_for_test.h"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = [
        "//hw_tests/rigs:rig",
        "//src/formats/input:output_file",
        "//third_party:gtest",
    ],
)
