load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

ib_library(
    name = "health",
    srcs = [
        "failed_query.cc",
        "health.cc",
        "ibqueryerrors.cc",
        "perfquery.cc",
        "sm_info.cc",
        "sweep.cc",
    ],
    hdrs = [
        "devices.h",
        "formats.h",
        "health.h",
    ],
    deps = [
        "//src/fabric",
        "//src/formats/failures",
        "//src/formats/input",
        "//src/formats/snapshot:record_file",
    ],
)

ib_library(
    name = "routing_log",
    srcs = ["routing_log.cc"],
    hdrs = ["routing_log.h"],
    visibility = [
        "//verify/health:__pkg__",
        "//verify/traffic:__pkg__",
    ],
    deps = [
        "//src/formats/input",
        "//src/formats/multicast",
    ],
)
