load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "properties",
    testonly = True,
    srcs = [
        "engine_properties.cc",
        "header_properties.cc",
        "implementation.cc",
        "packets.cc",
    ],
    hdrs = [
        "implementation.h",
        "packets.h",
        "properties.h",
    ],
    # The driver rig runs each 10,000 times.
    copts = ["-O1"],
    visibility = [
        "//hw_tests/driver:__subpackages__",
        "//property_tests/transport:__pkg__",
    ],
    deps = [
        "//src/draw",
        "//src/formats/capture",
        "//src/transport:capture_device",
    ],
)
