load("//ci:rules.bzl", "ib_binary", "ib_test")
load("//hw_tests/rigs/vm:guest.bzl", "GUEST_ENVIRONMENT")

ib_binary(
    name = "loopback",
    testonly = True,
    srcs = ["loopback_test.cc"],
    deps = [
        "//hw_tests/rigs/lab",
        "//hw_tests/rigs/sim",
        "//third_party:gtest_main",
    ],
)

[sh_test(
    name = name,
    size = size,
    srcs = ["isolate.sh"],
    args = [
        "$(location site.sh)",
        "3",
        "$(location :loopback)",
        "--gtest_filter=" + filter,
    ],
    data = [
        "site.sh",
        ":loopback",
        "//hw_tests:ibverify-hil",
    ],
    env_inherit = GUEST_ENVIRONMENT,
    # ibsim's preloaded library and the sanitizers' cannot both come first.
    tags = tags + ["nosan"],
) for name, size, filter, tags in [
    ("loopback_test", "large", "-*AllThatALabCanRun*", []),
    (
        "all_suites_test",
        "enormous",
        "*AllThatALabCanRun*",
        [
            "manual",
            "nightly",
        ],
    ),
]]

ib_test(
    name = "soft_roce_test",
    size = "large",
    srcs = ["soft_roce_test.cc"],
    data = [
        "site.sh",
        "//hw_tests:ibverify-hil",
    ],
    env_inherit = GUEST_ENVIRONMENT,
    tags = ["nosan"],
    deps = ["//hw_tests/rigs/vm:guest"],
)
