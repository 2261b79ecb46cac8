load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "explain",
    srcs = ["explain.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        ":suggest",
        "//third_party:absl",
        "//verify:check",
        "//verify/cli:command",
        "//verify/report/reference",
    ],
)

ib_library(
    name = "suggest",
    srcs = ["suggest.cc"],
    hdrs = ["suggest.h"],
    visibility = ["//verify:__subpackages__"],
    deps = [
        "//third_party:absl",
        "//third_party:fmt",
    ],
)

ib_test(
    name = "explain_test",
    srcs = ["explain_test.cc"],
    deps = [
        ":suggest",
        "//verify/cli:testing",
    ],
)
