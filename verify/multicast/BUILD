load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//visibility:public"])

ib_library(
    name = "multicast",
    srcs = ["area.cc"],
    hdrs = ["area.h"],
    deps = ["//src/formats/multicast", "//verify/evidence"],
)
