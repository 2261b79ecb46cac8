load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "diff",
    srcs = [
        "complete_update.cc",
        "deterministic.cc",
        "diff.cc",
        "mft_update.cc",
        "mft_update.h",
        "minimal_update.cc",
        "requirements.h",
        "unchanged.cc",
    ],
    hdrs = ["diff.h"],
    visibility = [
        "//ci/benchmarks:__subpackages__",
        "//hw_tests:__subpackages__",
        "//property_tests:__subpackages__",
        "//verify:__subpackages__",
    ],
    deps = [
        "//src/fabric/multicast",
        "//verify/evidence",
        "//verify/evidence:whole_topology",
        "//verify/forwarding",
        "//verify/health",
    ],
)

ib_test(
    name = "diff_test",
    srcs = ["diff_test.cc"],
    deps = [
        ":diff",
        "//src/fabric/generate",
        "//verify/evidence:testing",
    ],
)
