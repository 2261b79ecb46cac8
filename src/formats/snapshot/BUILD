load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "record_file",
    srcs = ["record_file.cc"],
    hdrs = ["record_file.h"],
    visibility = ["//src:__subpackages__"],
    deps = ["//src/formats/input"],
)

ib_library(
    name = "snapshot",
    srcs = [
        "service_level_files.cc",
        "sweep_details.cc",
    ],
    hdrs = [
        "service_level_files.h",
        "sweep_details.h",
    ],
    visibility = [
        "//src/live:__pkg__",
        "//verify/live:__pkg__",
    ],
    deps = [
        ":record_file",
        "//src/fabric",
        "//src/formats/output",
        "//src/formats/topology",
    ],
)
