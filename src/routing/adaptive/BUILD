load("//ci:rules.bzl", "ib_library")
load("//src/routing:copts.bzl", "VECTORISED")

ib_library(
    name = "adaptive",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = VECTORISED,
    visibility = ["//src/routing:parts"],
    deps = [
        "//src/routing/detours",
    ],
)

# For the planted faults.
exports_files(
    glob(["*.cc"]),
    visibility = ["//property_tests/routing:__pkg__"],
)
