load("//ci:rules.bzl", "ib_library")
load("//hw_tests/equipment:embed.bzl", "embedded_file")
load("//hw_tests/rigs:suite.bzl", "hil_suite")
load("//hw_tests/rigs/vm:guest.bzl", "GUEST_ENVIRONMENT")

ib_library(
    name = "search",
    testonly = True,
    srcs = [
        "case.cc",
        "search.cc",
    ],
    hdrs = [
        "case.h",
        "search.h",
    ],
    visibility = [":__subpackages__"],
    deps = [
        "//hw_tests/driver/kernel",
        "//src/draw",
        "//verify/evidence",
    ],
)

ib_library(
    name = "rig",
    testonly = True,
    srcs = [
        "driver_rig.cc",
        "linux_baseline.cc",
    ],
    hdrs = ["driver_rig.h"],
    deps = [
        ":search",
        "//hw_tests/rigs:rig",
        "//verify/gate:baseline_file",
    ],
    alwayslink = True,
)

hil_suite(
    name = "driver",
    srcs = ["driver_suite.cc"],
    args = ["--cases=2000"],
    env_inherit = GUEST_ENVIRONMENT,
    rig = ":rig",
    tags = ["nosan"],
    deps = [
        ":rig",
        "//hw_tests/driver/hfi1",
        "//hw_tests/driver/ipoib",
        "//hw_tests/publish",
        "//verify/gate",
    ],
)

exports_files(
    ["linux-baseline.toml"],
    visibility = ["//ci/packaging:__pkg__"],
)

embedded_file(
    name = "linux_baseline",
    src = "linux-baseline.toml",
    symbol = "LinuxBaseline",
)

[sh_test(
    name = name,
    size = size,
    srcs = ["faults_test.sh"],
    args = [
        "$(location :driver_test)",
        series,
        seeds,
    ],
    data = [
        ":driver_test",
        "//ci/packaging:expect.sh",
    ],
    env_inherit = GUEST_ENVIRONMENT,
    tags = tags + ["nosan"],
) for name, size, series, seeds, tags in [
    ("faults_test", "large", "6.1", "2", []),
    (
        "faults_on_100_seeds_test",
        "enormous",
        "6.1",
        "100",
        [
            "manual",
            "nightly",
        ],
    ),
    # It downloads that series, unless the cache has it.
    (
        "faults_in_6_12_test",
        "enormous",
        "6.12",
        "10",
        [
            "manual",
            "nightly",
            "requires-network",
        ],
    ),
]]
