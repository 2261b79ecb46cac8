load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//visibility:public"])

ib_library(
    name = "perftest",
    srcs = [
        "collect.cc",
        "columns.cc",
        "columns.h",
        "companions.cc",
        "fields.cc",
        "fields.h",
        "json.cc",
        "messages.cc",
        "messages.h",
        "rows.cc",
        "run.cc",
        "text.cc",
    ],
    hdrs = [
        "collect.h",
        "formats.h",
        "run.h",
    ],
    deps = ["//src/formats/input"],
)
