load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "roots",
    srcs = ["roots.cc"],
    hdrs = ["roots.h"],
    visibility = ["//:reference_users"],
    deps = [
        "//src/fabric",
        "//src/formats/input",
    ],
)
