load("//ci:rules.bzl", "ib_binary")

ib_binary(
    name = "manual",
    srcs = [
        "completion.cc",
        "main.cc",
        "man_page.cc",
        "manual.h",
    ],
    copts = ["-O0"],
    visibility = ["//ci/packaging:__pkg__"],
    deps = [
        "//verify/cli:command_line",
        "//verify/cli/conclude",
        "//verify/report:version",
        "//verify/report/reference",
    ],
)
