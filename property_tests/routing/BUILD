load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "trees",
    testonly = True,
    srcs = ["trees.cc"],
    hdrs = ["trees.h"],
    visibility = ["//:reference_users"],
    deps = [
        ":tree_recipe",
        "//third_party:rapidcheck",
    ],
)

ib_library(
    name = "tree_recipe",
    testonly = True,
    srcs = ["tree_recipe.cc"],
    hdrs = ["tree_recipe.h"],
    visibility = ["//:reference_users"],
    deps = ["//src/fabric/generate"],
)
