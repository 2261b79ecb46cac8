load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//visibility:public"])

ib_library(
    name = "health",
    srcs = [
        "health.cc",
        "ibqueryerrors.cc",
        "perfquery.cc",
        "sm_info.cc",
        "sweep.cc",
    ],
    hdrs = [
        "formats.h",
        "health.h",
    ],
    deps = [
        "//src/fabric:ids",
        "//src/formats/input",
        "//src/formats/snapshot:record_file",
    ],
)
