load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "draw",
    testonly = True,
    srcs = ["draw.cc"],
    hdrs = ["draw.h"],
    visibility = ["//:reference_users"],
    deps = ["//third_party:rapidcheck"],
)
