load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "generators",
    testonly = True,
    srcs = ["fabrics.cc"],
    hdrs = ["fabrics.h"],
    visibility = ["//:project"],
    deps = [
        "//src/fabric/generate:tree_recipe",
        "//third_party:rapidcheck",
    ],
)
