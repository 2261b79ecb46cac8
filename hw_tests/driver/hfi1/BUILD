load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "hfi1",
    testonly = True,
    srcs = [
        "draws.cc",
        "draws.h",
        "engine_properties.cc",
        "fields.cc",
        "fields.h",
        "header_properties.cc",
        "hfi1.cc",
        "hfi1.h",
        "implementation.cc",
        "protocol_property.cc",
        "requester.cc",
        "requester.h",
        "tid_link.cc",
        "tid_link.h",
        "tid_packet.cc",
        "tid_packet.h",
        "tid_requester_property.cc",
        "tid_responder_property.cc",
    ],
    hdrs = ["properties.h"],
    # Each property runs 10,000 times.
    copts = ["-O1"],
    visibility = ["//hw_tests/driver:__pkg__"],
    deps = [
        "//hw_tests/driver:search",
        "//src/draw",
        "//src/transport/properties",
        "//verify:check",
    ],
)
