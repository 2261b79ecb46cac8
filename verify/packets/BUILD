load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//visibility:public"])

ib_library(
    name = "packets",
    srcs = ["area.cc"],
    hdrs = ["area.h"],
    deps = ["//verify/evidence"],
)
