load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "host_list",
    srcs = [
        "adapter_name.cc",
        "host_list.cc",
    ],
    hdrs = [
        "adapter_name.h",
        "host_list.h",
    ],
    visibility = [
        "//hw_tests:__subpackages__",
        "//property_tests:__subpackages__",
        "//src:__subpackages__",
        "//verify:__subpackages__",
    ],
    deps = [
        "//src/fabric:ids",
        "//third_party:absl",
    ],
)

ib_test(
    name = "host_list_test",
    size = "small",
    srcs = ["host_list_test.cc"],
    deps = [":host_list"],
)
