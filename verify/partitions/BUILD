load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "partitions",
    srcs = [
        "area.cc",
        "as_configured.cc",
        "enforced.cc",
        "port_pkeys.cc",
        "port_pkeys.h",
    ],
    hdrs = ["area.h"],
    visibility = [
        "//hw_tests:__subpackages__",
        "//verify:__subpackages__",
    ],
    deps = [
        "//src/formats/partitions",
        "//verify/evidence",
    ],
)

ib_test(
    name = "partitions_test",
    srcs = ["partitions_test.cc"],
    deps = [
        ":partitions",
        "//src/fabric/generate",
    ],
)
