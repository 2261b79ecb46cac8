load("//hw_tests/rigs:suite.bzl", "hil_suite")
load("//hw_tests/rigs/vm:guest.bzl", "GUEST_ENVIRONMENT")

hil_suite(
    name = "flow_health",
    srcs = [
        "flow_health_suite.cc",
        "slow_transfer.cc",
        "slow_transfer.h",
    ],
    env_inherit = GUEST_ENVIRONMENT,
    rig = "//hw_tests/rigs/vm",
    tags = ["nosan"],
    deps = [
        "//hw_tests/publish",
        "//hw_tests/verbs:ingress_filters",
        "//hw_tests/verbs:transfer",
        "//hw_tests/verbs/agent",
        "//verify/evidence:testing",
        "//verify/packets",
    ],
)
