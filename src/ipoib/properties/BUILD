load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "properties",
    testonly = True,
    srcs = [
        "implementation.cc",
        "properties.cc",
    ],
    hdrs = [
        "implementation.h",
        "properties.h",
    ],
    # The driver rig runs each 10,000 times.
    copts = ["-O1"],
    visibility = [
        "//hw_tests/driver:__subpackages__",
        "//property_tests/ipoib:__pkg__",
    ],
    deps = [
        "//src/draw",
        "//src/ipoib",
    ],
)
