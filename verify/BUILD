load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "check",
    srcs = ["check.cc"],
    hdrs = ["check.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//verify/evidence",
        "//verify/evidence:unreadable",
        "//verify/health",
        "//verify/multicast",
        "//verify/packets",
        "//verify/perf",
        "//verify/routing",
        "//verify/topology",
    ],
)
