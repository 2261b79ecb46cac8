load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

ib_library(
    name = "replaceable",
    srcs = ["replaceable.cc"],
    hdrs = ["replaceable.h"],
    deps = [
        "//src/formats/output",
        "//verify:check",
        "//verify/report:baseline_file",
        "//verify/report:merge",
    ],
)
