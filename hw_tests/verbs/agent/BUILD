load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "agent",
    testonly = True,
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    # It walks every byte, on an emulated processor.
    copts = ["-O1"],
    visibility = [
        "//hw_tests/flow_health:__pkg__",
        "//hw_tests/verbs:__pkg__",
    ],
    deps = [
        "//hw_tests/verbs:transfer",
        "//src/formats/capture:pcap_writer",
        "//src/ipoib",
        "//third_party:pcap",
        "//third_party:rdmacm",
    ],
    alwayslink = True,
)
