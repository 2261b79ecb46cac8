load("//ci:rules.bzl", "ib_library", "ib_test")
load("//verify/report/html:embed.bzl", "embedded_text")

ib_library(
    name = "reference",
    srcs = [
        "requirements.cc",
        ":markdown",
    ],
    hdrs = ["requirements.h"],
    visibility = ["//verify:__subpackages__"],
    deps = [
        "//third_party:fmt",
        "//third_party/cmark",
    ],
)

embedded_text(
    name = "markdown",
    srcs = ["//docs:requirements.md"],
    constant = "kRequirementsMarkdown",
)

ib_test(
    name = "requirements_test",
    srcs = ["requirements_test.cc"],
    data = ["//examples:healthy"],
    deps = [
        ":reference",
        "//src/process",
        "//third_party:absl",
        "//verify/cli:testing",
    ],
)
