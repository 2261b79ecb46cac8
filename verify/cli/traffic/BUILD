load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "traffic",
    srcs = [
        "flow_file.cc",
        "flow_file.h",
        "traffic.cc",
    ],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//verify/cli:load",
        "//verify/trace:port_finder",
        "//verify/traffic",
    ],
)
