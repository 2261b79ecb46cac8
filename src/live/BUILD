load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "live",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//hw_tests:__subpackages__",
        "//verify:__subpackages__",
    ],
    deps = [
        "//src/fabric",
        "//src/fabric/multicast",
        "//src/formats/health",
        "//src/formats/multicast",
        "//src/formats/partitions",
        "//src/formats/snapshot",
        "//src/formats/snapshot:record_file",
        "//src/formats/write:ibnetdiscover",
        "//src/formats/write:opensm_dumps",
        "//third_party:ibmad",
    ],
)

ib_test(
    name = "local_port_test",
    srcs = ["local_port_test.cc"],
    deps = [":live"],
)
