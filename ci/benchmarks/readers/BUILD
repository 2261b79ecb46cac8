load("//ci:rules.bzl", "ib_binary")

ib_binary(
    name = "time_readers",
    srcs = ["time_readers.cc"],
    deps = [
        "//third_party:tbb",
        "//verify:check",
    ],
)
