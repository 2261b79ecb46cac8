load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "prometheus",
    srcs = ["prometheus.cc"],
    hdrs = ["prometheus.h"],
    visibility = [
        "//hw_tests:__subpackages__",
        "//verify:__subpackages__",
    ],
    deps = [
        "//third_party:absl",
        "//verify/report",
    ],
)

ib_test(
    name = "prometheus_test",
    size = "small",
    srcs = ["prometheus_test.cc"],
    deps = [":prometheus"],
)
