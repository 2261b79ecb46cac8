load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "live",
    srcs = ["live.cc"],
    hdrs = ["live.h"],
    visibility = ["//verify/cli:__subpackages__"],
    deps = [
        "//src/formats/topology",
        "//src/live",
        "//verify/cli:command",
        "//verify/cli/options",
    ],
)

ib_library(
    name = "snapshot",
    srcs = [
        "service_level_files.cc",
        "service_level_files.h",
        "snapshot.cc",
    ],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        ":live",
        "//src/formats/health",
        "//src/formats/multicast",
        "//src/formats/write:ibnetdiscover",
        "//src/formats/write:opensm_dumps",
        "//verify/report:printable",
    ],
)
