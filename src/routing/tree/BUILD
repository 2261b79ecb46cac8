load("//ci:rules.bzl", "ib_library", "ib_test")
load("//src/routing:copts.bzl", "VECTORISED")

ib_library(
    name = "tree",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    copts = VECTORISED,
    visibility = ["//src/routing:parts"],
    deps = [
        "//src/fabric",
        "//src/fabric/distances",
        "//third_party:tbb",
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
        ":tree",
        "//src/routing:testing",
    ],
) for source in glob(["*_test.cc"])]
