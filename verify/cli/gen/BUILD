load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "gen",
    srcs = ["gen.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//src/fabric/generate",
        "//src/fabric/generate:damage",
        "//src/formats/input",
        "//src/formats/write:ibnetdiscover",
        "//verify/cli:claim_outputs",
    ],
)
