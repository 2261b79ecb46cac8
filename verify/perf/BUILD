load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//:project"])

ib_library(
    name = "perf",
    srcs = [
        "area.cc",
        "limits.cc",
        "valid.cc",
    ],
    hdrs = [
        "area.h",
        "measurements.h",
    ],
    deps = [
        ":samples",
        "//src/formats/nccl",
        "//src/formats/perftest",
        "//verify/evidence",
    ],
)

ib_library(
    name = "gate",
    srcs = ["gate.cc"],
    hdrs = ["gate.h"],
    deps = [
        ":comparison",
        ":samples",
        "//verify/evidence",
    ],
)

ib_library(
    name = "comparison",
    srcs = ["comparison.cc"],
    hdrs = ["comparison.h"],
    deps = [
        "//third_party:boost_headers",
        "//verify/evidence",
    ],
)

ib_library(
    name = "samples",
    srcs = ["samples.cc"],
    hdrs = ["samples.h"],
    deps = [
        "//src/formats/perftest",
        "//verify/evidence",
    ],
)

ib_test(
    name = "perf_test",
    srcs = [
        "gate_test.cc",
        "perf_test.cc",
    ],
    deps = [
        ":gate",
        ":perf",
        "//property_tests/perf:support",
        "//verify/cli/options",
    ],
)

ib_test(
    name = "simulation_test",
    srcs = ["simulation_test.cc"],
    deps = [
        ":gate",
        "//verify/evidence:testing",
    ],
)
