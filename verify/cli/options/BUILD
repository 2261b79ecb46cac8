load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "options",
    srcs = glob(["*_options.cc"]),
    hdrs = ["area_options.h"],
    visibility = ["//:project"],
    deps = [
        "//third_party:absl",
        "//verify:check",
    ],
)
