load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "replay",
    srcs = ["group_replay.cc"],
    hdrs = ["group_replay.h"],
    visibility = ["//:reference_users"],
    deps = ["//src/multicast"],
)
