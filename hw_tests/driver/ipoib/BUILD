load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "ipoib",
    testonly = True,
    srcs = [
        "implementation.cc",
        "ipoib.cc",
        "ipoib.h",
        "properties.cc",
    ],
    hdrs = ["properties.h"],
    # Each property runs 10,000 times.
    copts = ["-O1"],
    visibility = ["//hw_tests/driver:__pkg__"],
    deps = [
        "//hw_tests/driver:search",
        "//src/draw",
        "//src/formats/capture",
        "//src/ipoib/properties",
    ],
)
