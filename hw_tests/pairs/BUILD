load("//ci:rules.bzl", "ib_library", "ib_test")
load("//hw_tests/rigs:suite.bzl", "hil_suite")

hil_suite(
    name = "pairs",
    srcs = ["pairs_suite.cc"],
    rig = "//hw_tests/rigs/vm",
    # Without a lab, //hw_tests/lab_tests runs it in the guest that it boots anyway.
    target_compatible_with = select({
        "//hw_tests/rigs:on_lab": [],
        "//conditions:default": [":a_lab"],
    }),
    deps = [
        ":survey",
        "//hw_tests/rigs:subnet",
        "//hw_tests/rigs:subnet_agents",
        "//hw_tests/throughput:perftest_pair",
        "//verify/perf",
        "//verify/report:printable",
    ],
)

constraint_setting(name = "surroundings")

constraint_value(
    name = "a_lab",
    constraint_setting = ":surroundings",
)

ib_library(
    name = "survey",
    srcs = [
        "blame.cc",
        "survey.cc",
    ],
    hdrs = [
        "blame.h",
        "survey.h",
    ],
    deps = [
        "//verify/evidence",
        "//verify/forwarding",
    ],
)

ib_test(
    name = "survey_test",
    srcs = ["survey_test.cc"],
    deps = [
        ":survey",
        "//src/fabric/generate",
        "//src/routing",
    ],
)
