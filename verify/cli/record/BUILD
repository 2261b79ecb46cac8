load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "record",
    srcs = ["record.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//verify/cli:claim_outputs",
        "//verify/report:json",
        "//verify/report:version",
    ],
)
