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
    visibility = ["//visibility:public"],
    deps = [
        "//src/fabric",
        "//third_party:tbb",
    ],
)
