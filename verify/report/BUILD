load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//visibility:public"])

ib_library(
    name = "version",
    hdrs = ["version.h"],
)

ib_library(
    name = "printable",
    srcs = ["printable.cc"],
    hdrs = ["printable.h"],
    deps = [
        "//third_party:absl",
        "//third_party:fmt",
        "//third_party:icu",
    ],
)

ib_library(
    name = "report",
    srcs = ["report.cc"],
    hdrs = ["report.h"],
    deps = [
        ":printable",
        "//verify/evidence",
    ],
)

ib_library(
    name = "terminal",
    srcs = ["terminal.cc"],
    hdrs = ["terminal.h"],
    deps = [":report"],
)

ib_library(
    name = "json",
    srcs = ["json.cc"],
    hdrs = ["json.h"],
    # The library is slow to optimise, and results are small.
    copts = ["-O1"],
    deps = [
        ":report",
        "//third_party:json",
    ],
)
