load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = [
    "//ci/benchmarks:__subpackages__",
    "//hw_tests:__subpackages__",
    "//property_tests:__subpackages__",
    "//src:__subpackages__",
    "//verify:__subpackages__",
])

ib_library(
    name = "multicast",
    srcs = [
        "group_dump.cc",
        "ibroute_multicast.cc",
        "mcfdbs.cc",
        "mft_dump.cc",
        "mft_rows.cc",
        "mft_rows.h",
        "opensm_log.cc",
        "sa_dump.cc",
        "saquery_groups.cc",
    ],
    hdrs = [
        "group_dump.h",
        "mft_dump.h",
        "opensm_log.h",
    ],
    deps = [
        "//src/fabric/multicast",
        "//src/formats/input",
        "//third_party:absl",
    ],
)

ib_library(
    name = "mad_trace",
    srcs = ["mad_trace.cc"],
    hdrs = ["mad_trace.h"],
    deps = [
        ":multicast",
        "//src/formats/capture",
        "//src/formats/capture:byte_order",
        "//third_party:absl",
    ],
)

ib_test(
    name = "formats_test",
    srcs = ["formats_test.cc"],
    deps = [
        ":mad_trace",
        ":multicast",
        "//src/fabric/generate",
        "//src/formats/capture:pcap_writer",
        "//src/multicast:mft_distributor",
    ],
)
