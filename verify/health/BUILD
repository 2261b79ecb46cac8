load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//visibility:public"])

ib_library(
    name = "health",
    srcs = [
        "area.cc",
        "port_errors.cc",
        "responsive.cc",
        "single_master.cc",
    ],
    hdrs = ["area.h"],
    deps = [
        "//src/formats/health",
        "//verify/evidence",
    ],
)

ib_test(
    name = "health_test",
    srcs = ["health_test.cc"],
    deps = [
        ":health",
        "//src/fabric/generate",
        "//verify/evidence:testing",
    ],
)
