load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "conclude",
    srcs = [
        "conclude.cc",
        "gate_options.cc",
        "gate_options.h",
    ],
    hdrs = ["conclude.h"],
    visibility = ["//:project"],
    deps = [
        "//verify:check",
        "//verify/cli:command",
        "//verify/gate",
        "//verify/gate:baseline_file",
        "//verify/report:json",
        "//verify/report:junit",
        "//verify/report:terminal",
        "//verify/report:version",
        "//verify/report/html",
        "//verify/report/prometheus",
    ],
)

ib_test(
    name = "conclude_test",
    srcs = ["conclude_test.cc"],
    deps = [
        ":conclude",
        "//src/fabric/generate",
        "//src/process",
        "//verify/cli:claim_outputs",
        "//verify/cli/gate_tests:exits",
        "//verify/report:printable",
    ],
)
