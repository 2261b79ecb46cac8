load("//ci:rules.bzl", "ib_library", "ib_test")
load("//src/routing:copts.bzl", "VECTORISED")

ib_library(
    name = "detours",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = VECTORISED,
    visibility = ["//src/routing:parts"],
    deps = [
        "//src/fabric/generate:random",
        "//src/routing/previous",
        "//src/routing/tree",
    ],
)

# For the planted faults.
exports_files(
    glob(["*.cc"]),
    visibility = ["//property_tests/routing:__pkg__"],
)

[ib_test(
    name = source.removesuffix(".cc"),
    srcs = [source],
    deps = [
        ":detours",
        "//src/routing:testing",
    ],
) for source in glob(["*_test.cc"])]
