load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "record_file",
    srcs = ["record_file.cc"],
    hdrs = ["record_file.h"],
    visibility = ["//src/formats:__subpackages__"],
    deps = ["//src/formats/input"],
)
