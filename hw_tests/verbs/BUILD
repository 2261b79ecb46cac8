load("//ci:rules.bzl", "ib_library")
load("//hw_tests/rigs:suite.bzl", "hil_suite")
load("//hw_tests/rigs/vm:guest.bzl", "GUEST_ENVIRONMENT")

package(default_visibility = ["//hw_tests:__subpackages__"])

hil_suite(
    name = "verbs",
    srcs = [
        "expectations.cc",
        "expectations.h",
        "verbs_suite.cc",
    ],
    env_inherit = GUEST_ENVIRONMENT,
    rig = "//hw_tests/rigs/vm",
    tags = ["nosan"],
    deps = [
        ":ingress_filters",
        ":transfer",
        "//hw_tests/publish",
        "//hw_tests/verbs/agent",
        "//src/formats/capture",
        "//src/transport:send_engine",
        "//verify:check",
    ],
)

ib_library(
    name = "transfer",
    testonly = True,
    srcs = [
        "records.cc",
        "transfer.cc",
    ],
    hdrs = [
        "records.h",
        "transfer.h",
    ],
    # Payloads are made on an emulated processor.
    copts = ["-O1"],
    deps = [
        "//hw_tests/rigs:rig",
        "//hw_tests/rigs/keep_for_test",
        "//third_party:absl",
        "//third_party:ibverbs",
        "//third_party:zlib",
    ],
)

ib_library(
    name = "ingress_filters",
    testonly = True,
    srcs = ["ingress_filters.cc"],
    hdrs = ["ingress_filters.h"],
    deps = [
        ":transfer",
        "//src/formats/input",
    ],
)
