load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "traffic",
    testonly = True,
    srcs = [
        "conversation.cc",
        "frames.cc",
        "timed_capture.cc",
    ],
    hdrs = [
        "conversation.h",
        "frames.h",
        "timed_capture.h",
    ],
    # The benchmark makes millions of packets with it.
    copts = ["-O2"],
    visibility = ["//:reference_users"],
    deps = [
        "//src/formats/capture:pcap_writer",
        "//src/transport:capture_device",
        "//third_party:zlib",
    ],
)

ib_library(
    name = "verdict",
    testonly = True,
    srcs = ["verdict.cc"],
    hdrs = ["verdict.h"],
    visibility = ["//:reference_users"],
    deps = [
        "//verify/evidence:testing",
        "//verify/packets",
    ],
)

ib_test(
    name = "checker_properties",
    srcs = ["checker_properties.cc"],
    deps = [
        ":traffic",
        ":verdict",
        "//src/draw",
        "//third_party:rapidcheck",
    ],
)

ib_test(
    name = "captures_test",
    srcs = ["captures_test.cc"],
    deps = [
        ":traffic",
        ":verdict",
        "//src/process",
    ],
)

ib_test(
    name = "scenarios_test",
    srcs = [
        "connections_test.cc",
        "scenarios_test.cc",
        "script.cc",
        "script.h",
    ],
    deps = [
        ":traffic",
        ":verdict",
        "//src/draw",
        "//third_party:rapidcheck",
    ],
)

ib_test(
    name = "health_test",
    srcs = [
        "health_report_test.cc",
        "health_test.cc",
        "idle_time_test.cc",
    ],
    deps = [
        ":traffic",
        ":verdict",
        "//src/draw",
        "//third_party:rapidcheck",
    ],
)

ib_test(
    name = "networks_test",
    srcs = ["networks_test.cc"],
    deps = [
        ":traffic",
        ":verdict",
        "//src/process",
        "//third_party:absl",
        "//verify/cli:scratch",
    ],
)
