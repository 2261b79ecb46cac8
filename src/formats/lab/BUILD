load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "lab",
    srcs = [
        "lab.cc",
        "section.cc",
        "section.h",
    ],
    hdrs = ["lab.h"],
    # The TOML library is slow to optimise, and these files are small.
    copts = ["-O0"],
    visibility = [
        "//hw_tests:__subpackages__",
        "//property_tests/fuzz:__pkg__",
    ],
    deps = [
        "//src/formats/host_list",
        "//src/formats/input",
        "//src/formats/toml",
    ],
)

ib_test(
    name = "lab_test",
    srcs = ["lab_test.cc"],
    data = ["//examples"],
    deps = [":lab"],
)
