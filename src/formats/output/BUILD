load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "output",
    srcs = [
        "outputs.cc",
        "transaction.cc",
        "transaction.h",
    ],
    hdrs = ["outputs.h"],
    visibility = ["//:project"],
    deps = ["//src/formats/input:output_file"],
)
