load("//ci:rules.bzl", "ib_library")
load("//hw_tests/rigs:suite.bzl", "hil_suite")

ib_library(
    name = "spare",
    testonly = True,
    srcs = ["spare.cc"],
    hdrs = ["spare.h"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = ["//src/fabric/generate"],
)

ib_library(
    name = "subnet_suite",
    testonly = True,
    srcs = ["subnet_suite.cc"],
    hdrs = ["subnet_suite.h"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = [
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
