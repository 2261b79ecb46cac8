load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "far",
    srcs = ["far.cc"],
    hdrs = ["far.h"],
    visibility = ["//:project"],
    deps = [
        "//src/fabric",
        "//src/formats/output",
    ],
)
