load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

ib_library(
    name = "version",
    hdrs = ["version.h"],
)

ib_library(
    name = "printable",
    srcs = ["printable.cc"],
    hdrs = ["printable.h"],
    deps = [
        "//src/formats/write:shell_quoted",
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

ib_library(
    name = "markup",
    srcs = ["markup.cc"],
    hdrs = ["markup.h"],
    deps = [
        ":printable",
        "//third_party:pugixml",
    ],
)

ib_library(
    name = "junit",
    srcs = ["junit.cc"],
    hdrs = ["junit.h"],
    deps = [
        ":fold",
        ":json",
        ":markup",
        ":terminal",
    ],
)

ib_library(
    name = "merge",
    srcs = ["merge.cc"],
    hdrs = ["merge.h"],
    deps = [
        ":stored_results",
    ],
)

ib_library(
    name = "stored_results",
    srcs = ["stored_results.cc"],
    hdrs = ["stored_results.h"],
    deps = [
        ":json",
        ":junit",
    ],
)

ib_library(
    name = "fold",
    srcs = ["fold.cc"],
    hdrs = ["fold.h"],
    deps = [":report"],
)

ib_library(
    name = "suggest",
    srcs = ["suggest.cc"],
    hdrs = ["suggest.h"],
    visibility = ["//verify:__subpackages__"],
    deps = [
        "//third_party:absl",
        "//third_party:fmt",
    ],
)
