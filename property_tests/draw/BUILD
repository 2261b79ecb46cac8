load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "draw",
    testonly = True,
    hdrs = ["draw.h"],
    visibility = ["//:reference_users"],
    deps = ["//src/draw"],
)
