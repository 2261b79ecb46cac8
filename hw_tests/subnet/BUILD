load("//ci:rules.bzl", "ib_library")
load("//hw_tests/equipment:embed.bzl", "embedded_file")
load("//hw_tests/rigs:suite.bzl", "hil_suite")

ib_library(
    name = "spare",
    testonly = True,
    srcs = ["spare.cc"],
    hdrs = ["spare.h"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = ["//src/fabric/generate"],
)

exports_files(
    ["opensm-baseline.toml"],
    visibility = ["//ci/packaging:__pkg__"],
)

embedded_file(
    name = "shipped_baseline",
    src = "opensm-baseline.toml",
    symbol = "ShippedBaseline",
)

ib_library(
    name = "waivers",
    testonly = True,
    srcs = [
        "shipped_baseline.cc",
        "waivers.cc",
    ],
    hdrs = ["waivers.h"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = [
        "//src/formats/input",
        "//verify/gate",
        "//verify/gate:baseline_file",
        "//verify/report:printable",
    ],
)

ib_library(
    name = "subnet_suite",
    testonly = True,
    srcs = ["subnet_suite.cc"],
    hdrs = ["subnet_suite.h"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = [
        ":waivers",
        "//hw_tests/publish",
        "//hw_tests/rigs:subnet",
        "//hw_tests/rigs:subnet_agents",
        "//hw_tests/rigs:suite",
        "//src/fabric/generate",
        "//src/formats/multicast",
        "//third_party:absl",
        "//verify:check",
        "//verify/diff",
        "//verify/evidence:testing",
    ],
)

hil_suite(
    name = "subnet",
    srcs = [
        "multicast.cc",
        "routing.cc",
    ],
    rig = "//hw_tests/rigs/sim",
    deps = [
        ":spare",
        ":subnet_suite",
    ],
)
