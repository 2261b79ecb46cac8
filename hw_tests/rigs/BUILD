load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//visibility:public"])

config_setting(
    name = "on_lab",
    define_values = {"rig": "lab"},
)

ib_library(
    name = "rig",
    testonly = True,
    srcs = [
        "registry.cc",
        "rig.cc",
    ],
    hdrs = [
        "registry.h",
        "rig.h",
    ],
    deps = [
        "//hw_tests/process",
        "//verify/evidence",
    ],
)

ib_library(
    name = "suite",
    testonly = True,
    hdrs = ["suite.h"],
    deps = [
        ":rig",
        "//third_party:gtest",
    ],
)

ib_library(
    name = "main",
    testonly = True,
    srcs = ["main.cc"],
    deps = [":suite"],
)
