load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "distances",
    srcs = ["switch_distances.cc"],
    hdrs = [
        "byte_matrix.h",
        "switch_distances.h",
    ],
    # The loops over rows need the vectoriser.
    copts = ["-O3"],
    visibility = [
        "//ci/benchmarks:__subpackages__",
        "//hw_tests:__subpackages__",
        "//property_tests:__subpackages__",
        "//src:__subpackages__",
        "//verify:__subpackages__",
    ],
    deps = [
        "//src/fabric",
        "//third_party:tbb",
    ],
)
