load("//ci:rules.bzl", "ib_binary", "ib_library")

package(default_visibility = ["//:project"])

ib_library(
    name = "sim",
    testonly = True,
    srcs = [
        "ibsim.cc",
        "sim_rig.cc",
    ],
    hdrs = [
        "ibsim.h",
        "sim_rig.h",
    ],
    deps = [
        "//hw_tests/equipment",
        "//hw_tests/rigs:subnet",
        "//src/fabric/generate",
        "//src/formats/write:ibnetdiscover",
    ],
    alwayslink = True,
)

ib_binary(
    name = "simulate",
    testonly = True,
    srcs = ["simulate.cc"],
    deps = [":sim"],
)

ib_library(
    name = "live_fixture",
    testonly = True,
    srcs = ["live_fixture.cc"],
    hdrs = ["live_fixture.h"],
    visibility = ["//hw_tests/equipment:__pkg__"],
    deps = [
        ":sim",
        "//hw_tests/equipment",
        "//hw_tests/subnet:subnet_suite",
        "//third_party:json",
    ],
)

ib_library(
    name = "live_cases",
    testonly = True,
    srcs = ["live_test.cc"],
    visibility = ["//visibility:private"],
    deps = [":live_fixture"],
    alwayslink = True,
)

cc_test(
    name = "live_test",
    size = "large",
    linkstatic = True,
    deps = [
        ":live_cases",
        "//hw_tests/rigs:main",
    ],
)
