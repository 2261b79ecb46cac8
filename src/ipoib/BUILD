load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//:reference_users"])

exports_files([
    "buffer.cc",
    "connections.cc",
    "receiver.cc",
])

ib_library(
    name = "ipoib",
    srcs = [
        "buffer.cc",
        "connections.cc",
        "receiver.cc",
    ],
    hdrs = [
        "buffer.h",
        "connections.h",
        "receiver.h",
    ],
    deps = ["//third_party:absl"],
)

ib_test(
    name = "receiver_test",
    srcs = ["receiver_test.cc"],
    deps = [":ipoib"],
)
