load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "area",
    srcs = ["area.cc"],
    hdrs = ["area.h"],
    visibility = ["//verify:__pkg__"],
    deps = [
        "//src/formats/snapshot",
        "//verify/evidence",
        "//verify/multicast",
    ],
)

ib_library(
    name = "live",
    srcs = [
        "live.cc",
        "used_port_pairs.cc",
    ],
    hdrs = [
        "live.h",
        "used_port_pairs.h",
    ],
    visibility = [
        "//hw_tests:__subpackages__",
        "//verify/cli:__subpackages__",
    ],
    deps = [
        ":area",
        "//src/formats/topology",
        "//src/live",
        "//verify:check",
        "//verify/forwarding",
        "//verify/multicast",
        "//verify/partitions",
        "//verify/trace",
    ],
)

ib_test(
    name = "snapshot_test",
    srcs = ["snapshot_test.cc"],
    data = glob(["testdata/first_release/*"]),
    deps = [
        "//src/formats/snapshot",
        "//verify:check",
    ],
)

ib_test(
    name = "used_port_pairs_test",
    srcs = ["used_port_pairs_test.cc"],
    deps = [
        ":live",
        "//src/fabric/generate",
        "//src/fabric/generate:random",
    ],
)
