load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "fabric_files",
    srcs = ["fabric_files.cc"],
    hdrs = ["fabric_files.h"],
    visibility = ["//:project"],
    deps = [
        "//src/formats/topology",
        "//src/formats/unicast",
    ],
)
