load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//hw_tests/driver:__subpackages__"])

ib_library(
    name = "kernel",
    testonly = True,
    srcs = [
        "image.cc",
        "kernel.cc",
        "linux_tree.cc",
    ],
    hdrs = [
        "image.h",
        "kernel.h",
        "linux_tree.h",
    ],
    deps = [
        "//hw_tests/driver/bridge",
        "//hw_tests/rigs/cache",
        "//src/formats/input:local_files",
        "//src/formats/input:output_file",
        "//src/process",
        "//third_party:absl",
        "//third_party:fmt",
    ],
)
