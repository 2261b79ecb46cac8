load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "explain",
    srcs = ["explain.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//third_party:absl",
        "//verify:check",
        "//verify/cli:command",
        "//verify/report:suggest",
        "//verify/report/reference",
    ],
)

ib_test(
    name = "explain_test",
    srcs = ["explain_test.cc"],
    deps = [
        "//verify/cli:testing",
        "//verify/report:suggest",
    ],
)
