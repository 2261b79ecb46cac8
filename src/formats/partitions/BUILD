load("//ci:rules.bzl", "ib_library")

package(default_visibility = [
    "//hw_tests:__subpackages__",
    "//property_tests/fuzz:__pkg__",
    "//src:__subpackages__",
    "//verify:__subpackages__",
])

ib_library(
    name = "pkey_tables",
    srcs = ["pkey_tables.cc"],
    hdrs = ["pkey_tables.h"],
    deps = [
        "//src/fabric:ids",
        "//src/formats/input",
    ],
)

ib_library(
    name = "partitions",
    srcs = [
        "partition_config.cc",
        "pkey_file.cc",
    ],
    hdrs = [
        "partition_config.h",
        "pkey_file.h",
    ],
    deps = [
        ":pkey_tables",
        "//src/fabric/multicast",
        "//src/formats/input",
        "//src/formats/snapshot:record_file",
    ],
)
