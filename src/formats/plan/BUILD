load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "plan",
    srcs = [
        "plan.cc",
        "plan_csv.cc",
        "plan_csv.h",
    ],
    hdrs = ["plan.h"],
    visibility = ["//verify:__subpackages__"],
    deps = [
        "//src/fabric",
        "//src/formats/ibdiagnet",
        "//src/formats/input",
        "//src/formats/topology",
        "//third_party:absl",
        "//third_party/csv",
    ],
)
