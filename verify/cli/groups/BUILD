load("//ci:rules.bzl", "ib_library")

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
