load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

ib_library(
    name = "perftest",
    srcs = [
        "collect.cc",
        "columns.cc",
        "columns.h",
        "companions.cc",
        "fields.cc",
        "json.cc",
        "messages.cc",
        "messages.h",
        "notes.cc",
        "notes.h",
        "rows.cc",
        "run.cc",
        "text.cc",
    ],
    hdrs = [
        "collect.h",
        "fields.h",
        "formats.h",
        "run.h",
    ],
    deps = [
        "//src/formats/failures",
        "//src/formats/input",
    ],
)
