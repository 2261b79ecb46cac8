load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//visibility:public"])

ib_library(
    name = "perf",
    srcs = ["area.cc", "limits.cc", "valid.cc"],
    hdrs = ["area.h", "measurements.h"],
    deps = [":samples", "//src/formats/perftest", "//verify/evidence"],
)

ib_library(
    name = "gate",
    srcs = ["gate.cc"],
    hdrs = ["gate.h"],
    deps = [
        ":comparison", ":samples",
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
