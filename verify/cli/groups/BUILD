load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "groups",
    srcs = ["groups.cc"],
    hdrs = ["groups.h"],
    visibility = ["//verify/cli:__subpackages__"],
    deps = [
        "//src/formats/input:output_file",
        "//src/formats/multicast",
        "//src/multicast",
        "//verify/cli/trace:port_finder",
        "//verify/evidence",
    ],
)

ib_test(
    name = "groups_test",
    srcs = ["groups_test.cc"],
    deps = [
        "//verify/cli:testing",
    ],
)
