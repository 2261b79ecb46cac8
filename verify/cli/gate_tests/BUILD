load("//ci:rules.bzl", "ib_library", "ib_test")

ib_test(
    name = "gate_test",
    srcs = [
        "baseline_test.cc",
        "missing_evidence_test.cc",
        "outputs_test.cc",
        "site.h",
    ],
    data = glob(["released/*"]) + [
        "//examples",
        "//property_tests/fuzz:seeds",
        "//verify/cli:ibverify",
    ],
    deps = [
        ":all_files",
        ":exits",
        ":unprivileged",
        "//src/fabric/generate",
        "//src/process",
        "//third_party:absl",
        "//verify/gate:baseline",
    ],
)

ib_library(
    name = "all_files",
    testonly = True,
    hdrs = ["all_files.h"],
    visibility = ["//property_tests/gate:__pkg__"],
    deps = ["//src/formats/input:local_files"],
)

ib_library(
    name = "exits",
    testonly = True,
    hdrs = ["exits.h"],
    visibility = ["//verify/cli:__subpackages__"],
    deps = ["//verify/cli:testing"],
)

ib_library(
    name = "unprivileged",
    testonly = True,
    srcs = ["unprivileged.cc"],
    visibility = ["//property_tests/gate:__pkg__"],
    alwayslink = True,
)
