load("//ci:rules.bzl", "ib_binary", "ib_library")

package(default_visibility = ["//:project"])

ib_binary(
    name = "ibverify",
    srcs = ["main.cc"],
    deps = [":command_line"],
)

ib_library(
    name = "command_line",
    srcs = ["command_line.cc"],
    hdrs = ["command_line.h"],
    # CLI11 runs once, and takes long to optimise.
    copts = ["-O0"],
    deps = [
        ":claim_outputs",
        ":command",
        "//third_party:cli11",
        "//verify/cli/check",
        "//verify/cli/conclude",
        "//verify/cli/diff",
        "//verify/cli/explain",
        "//verify/cli/gen",
        "//verify/cli/record",
        "//verify/cli/report",
        "//verify/cli/route",
        "//verify/cli/snapshot",
        "//verify/cli/trace",
        "//verify/cli/traffic",
        "//verify/cli/whatif",
        "//verify/report:printable",
        "//verify/report:suggest",
        "//verify/report:version",
    ],
)

ib_library(
    name = "command",
    srcs = ["progress.cc"],
    hdrs = [
        "command.h",
        "progress.h",
    ],
    deps = [
        "//src/formats/output",
        "//verify/evidence",
    ],
)

ib_library(
    name = "claim_outputs",
    srcs = ["claim_outputs.cc"],
    hdrs = ["claim_outputs.h"],
    deps = [
        ":command",
        "//verify/gate:replaceable",
    ],
)

ib_library(
    name = "load",
    srcs = ["load.cc"],
    hdrs = ["load.h"],
    deps = [
        ":command",
        "//verify/cli/conclude",
        "//verify/cli/options",
    ],
)

ib_library(
    name = "testing",
    testonly = True,
    srcs = ["testing.cc"],
    hdrs = ["testing.h"],
    deps = [
        ":command_line",
        ":scratch",
        "//third_party:gtest",
    ],
)

ib_library(
    name = "scratch",
    testonly = True,
    srcs = ["scratch.cc"],
    hdrs = ["scratch.h"],
    deps = [
        "//src/formats/input:local_files",
        "//src/formats/input:output_file",
    ],
)

sh_test(
    name = "limits_test",
    srcs = ["limits_test.sh"],
    args = ["$(location :ibverify)"],
    data = [":ibverify"],
    # The sanitizers' shadow memory is far over its cap.
    tags = ["nosan"],
)
