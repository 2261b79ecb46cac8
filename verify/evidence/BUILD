load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

ib_library(
    name = "evidence",
    srcs = [
        "area.cc",
        "options.cc",
        "result.cc",
    ],
    hdrs = [
        "area.h",
        "evidence.h",
        "options.h",
        "result.h",
        "witness.h",
    ],
    deps = [
        "//src/fabric",
        "//src/formats/input",
        "//third_party:absl",
    ],
)

ib_library(
    name = "unreadable",
    srcs = ["unreadable.cc"],
    hdrs = ["unreadable.h"],
    deps = [":evidence"],
)

ib_library(
    name = "whole_topology",
    hdrs = ["whole_topology.h"],
    deps = ["//src/fabric"],
)

ib_library(
    name = "testing",
    testonly = True,
    srcs = ["testing.cc"],
    hdrs = ["testing.h"],
    deps = [":evidence"],
)
