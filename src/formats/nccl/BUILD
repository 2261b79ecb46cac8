load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "nccl",
    srcs = [
        "collective.cc",
        "collective.h",
        "nccl_tests.cc",
        "table.cc",
        "table.h",
    ],
    hdrs = ["nccl_tests.h"],
    visibility = ["//verify/perf:__pkg__"],
    deps = [
        "//src/formats/failures",
        "//src/formats/input",
        "//src/formats/perftest",
    ],
)
