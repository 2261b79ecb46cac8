load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//:reference_users"])

exports_files([
    "header_builder.cc",
    "queue_pair.cc",
    "send_engine.cc",
])

ib_library(
    name = "header_builder",
    srcs = ["header_builder.cc"],
    hdrs = [
        "header_builder.h",
        "path.h",
    ],
)

ib_library(
    name = "send_engine",
    srcs = [
        "queue_pair.cc",
        "send_engine.cc",
    ],
    hdrs = [
        "queue_pair.h",
        "send_engine.h",
    ],
    deps = [":header_builder"],
)

ib_library(
    name = "capture_device",
    srcs = [
        "capture_device.cc",
        "wire.cc",
    ],
    hdrs = [
        "capture_device.h",
        "wire.h",
    ],
    deps = [
        ":send_engine",
        "//src/formats/capture:pcap_writer",
        "//third_party:isal",
    ],
)

ib_test(
    name = "transport_test",
    srcs = ["transport_test.cc"],
    deps = [
        ":capture_device",
        "//src/process",
        "//third_party:fmt",
    ],
)
