load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

ib_library(
    name = "replaceable",
    srcs = ["replaceable.cc"],
    hdrs = ["replaceable.h"],
    deps = [
        ":baseline_file",
        "//src/formats/output",
        "//verify:check",
        "//verify/report:stored_results",
    ],
)

ib_library(
    name = "baseline",
    srcs = [
        "baseline.cc",
        "held_fabric.cc",
    ],
    hdrs = [
        "baseline.h",
        "held_fabric.h",
    ],
    deps = [
        "//verify/perf:gate",
        "//verify/perf:samples",
        "//verify/report",
    ],
)

ib_library(
    name = "baseline_file",
    srcs = ["baseline_file.cc"],
    hdrs = ["baseline_file.h"],
    # The library is slow to optimise, and baselines are small.
    copts = ["-O1"],
    deps = [
        ":baseline",
        "//src/formats/toml",
    ],
)

ib_library(
    name = "gate",
    srcs = [
        "coverage.cc",
        "coverage.h",
        "gate.cc",
    ],
    hdrs = ["gate.h"],
    deps = [
        ":baseline",
        "//verify:check",
        "//verify/report:suggest",
    ],
)
