load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//visibility:public"])

ib_library(
    name = "packets",
    srcs = [
        "area.cc",
        "check_capture.cc",
        "findings.cc",
        "findings.h",
        "flow.cc",
        "flow.h",
        "gaps.cc",
        "gaps.h",
        "history.h",
        "icrc.cc",
        "icrc.h",
        "length.cc",
        "length.h",
        "pairing.cc",
        "pairing.h",
        "path_mtu.h",
        "request_stream.cc",
        "request_stream.h",
        "response_stream.cc",
        "response_stream.h",
        "results.cc",
        "segment.h",
        "sequence.cc",
        "sequence.h",
    ],
    hdrs = [
        "area.h",
        "check_capture.h",
        "results.h",
        "tally.h",
    ],
    deps = [
        "//src/formats/capture",
        "//third_party:absl",
        "//third_party:isal",
        "//verify/evidence",
    ],
)
