load("//ci:rules.bzl", "ib_binary", "ib_library")

package(default_visibility = ["//visibility:public"])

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
