load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "groups",
    srcs = ["groups.cc"],
    hdrs = ["groups.h"],
    visibility = ["//verify/cli:__subpackages__"],
    deps = [
        "//src/formats/multicast",
        "//src/formats/write:opensm_dumps",
        "//src/multicast/replay",
        "//verify/evidence",
        "//verify/trace:port_finder",
    ],
)

ib_test(
    name = "groups_test",
    srcs = ["groups_test.cc"],
    deps = [
        "//verify/cli:testing",
    ],
)
