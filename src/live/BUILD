load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "live",
    srcs = [
        "discovery.cc",
        "groups.cc",
        "health.cc",
        "mad_port.cc",
        "path_records.cc",
        "sweep.cc",
        "switch_tables.cc",
    ],
    hdrs = [
        "discovery.h",
        "groups.h",
        "health.h",
        "mad_port.h",
        "path_records.h",
        "sweep.h",
        "switch_tables.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//src/fabric",
        "//src/fabric/multicast",
        "//src/formats/health",
        "//third_party:ibnetdisc",
    ],
)
