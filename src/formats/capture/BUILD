load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//:project"])

ib_library(
    name = "capture",
    srcs = [
        "decode.cc",
        "frame_reader.cc",
        "smp.cc",
    ],
    hdrs = [
        "decode.h",
        "frame_reader.h",
        "link_type.h",
        "opcode.h",
        "packet.h",
        "smp.h",
    ],
    deps = [
        ":byte_order",
        "//src/fabric:ids",
        "//src/formats/input",
    ],
)

ib_library(
    name = "byte_order",
    hdrs = ["byte_order.h"],
)

ib_library(
    name = "pcap_writer",
    srcs = ["pcap_writer.cc"],
    hdrs = ["pcap_writer.h"],
    deps = [
        "//src/formats/input:output_file",
        "//third_party:pcap",
    ],
)

ib_test(
    name = "capture_test",
    srcs = ["capture_test.cc"],
    deps = [
        ":capture",
        ":pcap_writer",
        "//third_party:absl",
    ],
)
