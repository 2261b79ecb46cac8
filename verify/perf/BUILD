load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//visibility:public"])

ib_library(
    name = "perf",
    srcs = ["area.cc"],
    hdrs = ["area.h"],
    deps = ["//verify/evidence"],
)

ib_library(
    name = "gate",
    srcs = ["gate.cc"],
    hdrs = ["gate.h"],
    deps = [
        ":comparison",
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
