load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//hw_tests:__subpackages__"])

ib_library(
    name = "reports",
    testonly = True,
    srcs = ["reports.cc"],
    hdrs = ["reports.h"],
    deps = [
        "//third_party:absl",
        "//verify/evidence",
    ],
)

ib_library(
    name = "watch",
    testonly = True,
    srcs = ["watch.cc"],
    hdrs = ["watch.h"],
    deps = [
        ":reports",
        "//hw_tests/publish",
        "//hw_tests/rigs/keep_for_test",
    ],
)

ib_test(
    name = "kernel_log_test",
    srcs = ["kernel_log_test.cc"],
    deps = [":watch"],
)
