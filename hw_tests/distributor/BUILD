load("//hw_tests/rigs:suite.bzl", "hil_suite")

hil_suite(
    name = "distributor",
    srcs = [
        "distributor_suite.cc",
        "wire.cc",
        "wire.h",
    ],
    rig = "//hw_tests/rigs/sim",
    deps = [
        "//hw_tests/equipment",
        "//hw_tests/rigs/sim",
        "//hw_tests/subnet:subnet_suite",
        "//src/fabric/generate:random",
        "//src/formats/capture:pcap_writer",
        "//src/multicast",
        "//third_party:ibmad",
    ],
)
