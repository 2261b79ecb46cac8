load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "publish",
    testonly = True,
    srcs = ["publish.cc"],
    hdrs = ["publish.h"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = [
        "//third_party:gtest",
        "//verify/report:fold",
        "//verify/report:json",
        "//verify/report:junit",
    ],
)

ib_test(
    name = "publish_test",
    srcs = ["publish_test.cc"],
    deps = [
        ":publish",
        "//src/process",
        "//verify/cli:scratch",
    ],
)
