"""A suite that is written once and runs on any rig."""

load("//ci:rules.bzl", "ib_library")

def hil_suite(name, rig, srcs, deps = [], size = "large", tags = [], data = [], **kwargs):
    """The library `name`, for ibverify-hil to link, and the test `name`_test.

    The test runs on the rig of the label `rig`; with --config=lab, on the lab.
    """
    ib_library(
        name = name,
        testonly = True,
        srcs = srcs,
        deps = deps + ["//hw_tests/rigs:suite"],
        alwayslink = True,
        visibility = ["//hw_tests:__subpackages__"],
    )
    native.cc_test(
        name = name + "_test",
        size = size,
        tags = tags + ["hil"],
        data = data,
        linkstatic = True,
        deps = [name, "//hw_tests/rigs:main"] + select({
            "//hw_tests/rigs:on_lab": ["//hw_tests/rigs/lab"],
            "//conditions:default": [rig],
        }),
        **kwargs
    )
