load("//ci:rules.bzl", "ib_library")
load("//hw_tests/rigs:suite.bzl", "hil_suite")
load("//hw_tests/rigs/vm:guest.bzl", "GUEST_ENVIRONMENT")

hil_suite(
    name = "throughput",
    srcs = [
        "findings.cc",
        "findings.h",
        "kernels_suite.cc",
        "throughput_suite.cc",
    ],
    env_inherit = GUEST_ENVIRONMENT,
    rig = "//hw_tests/rigs/vm",
    deps = [
        ":perftest_pair",
        "//hw_tests/publish",
        "//hw_tests/rigs/keep_for_test",
        "//hw_tests/rigs/kernel_log:watch",
        "//hw_tests/verbs:ingress_filters",
        "//verify/perf",
        "//verify/perf:comparison",
        "//verify/perf:gate",
    ],
)

# The gate on a real 2% slow-down, and on 20 unchanged runs over five boots.
cc_test(
    name = "steadiness_test",
    size = "enormous",
    args = [
        "--gtest_filter=SteadyClock.*",
        "--unchanged-runs=20",
    ],
    env_inherit = GUEST_ENVIRONMENT,
    linkstatic = True,
    tags = [
        "manual",
        "nightly",
    ],
    deps = [
        ":throughput",
        "//hw_tests/rigs:main",
        "//hw_tests/rigs/vm",
    ],
)

ib_library(
    name = "perftest_pair",
    testonly = True,
    srcs = ["perftest_pair.cc"],
    hdrs = ["perftest_pair.h"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = [
        "//hw_tests/rigs:rig",
        "//src/formats/perftest",
        "//verify/cli/options",
    ],
)
