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
        "//third_party:fmt",
        "//third_party:icu",
    ],
)
