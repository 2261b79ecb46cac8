load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "support",
    testonly = True,
    srcs = [
        "perftest_text.cc",
    ],
    hdrs = [
        "judge.h",
        "perftest_text.h",
    ],
    visibility = ["//verify/perf:__pkg__"],
    deps = [
        "//verify/evidence:testing",
        "//verify/perf",
    ],
)

ib_test(
    name = "field_test",
    srcs = [
        "field_test.cc",
        "nccl_test.cc",
    ],
    deps = [
        ":support",
        "//third_party:absl",
        "//verify/cli:scratch",
        "//verify/perf:gate",
    ],
)

ib_test(
    name = "perftest_properties",
    srcs = ["perftest_properties.cc"],
    deps = [
        ":support",
        "//third_party:rapidcheck",
    ],
)
