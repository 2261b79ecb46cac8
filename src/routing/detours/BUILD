load("//ci:rules.bzl", "ib_library")
load("//src/routing:copts.bzl", "VECTORISED")

ib_library(
    name = "detours",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = VECTORISED,
    visibility = ["//src/routing:parts"],
    deps = [
        "//src/routing/previous",
        "//src/routing/tree",
    ],
)

# For the planted faults.
exports_files(
    glob(["*.cc"]),
    visibility = ["//property_tests/routing:__pkg__"],
)
