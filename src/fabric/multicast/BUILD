load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

exports_files(["mgid.cc"])

ib_library(
    name = "multicast",
    srcs = [
        "membership.cc",
        "mgid.cc",
        "multicast_tables.cc",
    ],
    hdrs = [
        "membership.h",
        "mft_block.h",
        "mft_trace.h",
        "mgid.h",
        "multicast_tables.h",
    ],
    deps = ["//src/fabric"],
)
