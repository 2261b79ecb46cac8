load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "check",
    srcs = ["check.cc"],
    hdrs = ["check.h"],
    visibility = ["//:project"],
    deps = [
        "//verify/evidence",
        "//verify/evidence:unreadable",
        "//verify/health",
        "//verify/live:area",
        "//verify/multicast",
        "//verify/packets",
        "//verify/partitions",
        "//verify/perf",
        "//verify/routing",
        "//verify/topology",
    ],
)
