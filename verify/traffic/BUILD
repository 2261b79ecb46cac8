load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "traffic",
    srcs = [
        "congestion.cc",
        "forwarder.cc",
        "forwarder.h",
        "patterns.cc",
    ],
    hdrs = [
        "congestion.h",
        "patterns.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//src/fabric",
        "//src/fabric/distances",
        "//src/fabric/generate:random",
        "//third_party:tbb",
        "//verify/evidence",
    ],
)

ib_test(
    name = "traffic_test",
    srcs = ["traffic_test.cc"],
    deps = [
        ":traffic",
        "//src/fabric/generate",
        "//verify/evidence:testing",
    ],
)
