load("//ci:rules.bzl", "ib_binary")

# Every rig and suite in one program, for hosts without Bazel.
ib_binary(
    name = "ibverify-hil",
    testonly = True,
    visibility = ["//:project"],
    deps = [
        "//hw_tests/campaign",
        "//hw_tests/distributor",
        "//hw_tests/driver",
        "//hw_tests/file_engine",
        "//hw_tests/flow_health",
        "//hw_tests/pairs",
        "//hw_tests/rigs:main",
        "//hw_tests/rigs/lab",
        "//hw_tests/rigs/sim",
        "//hw_tests/rigs/vm",
        "//hw_tests/scenarios:replay",
        "//hw_tests/scenarios:state_machine",
        "//hw_tests/subnet",
        "//hw_tests/throughput",
        "//hw_tests/verbs",
    ],
)
