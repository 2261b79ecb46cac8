load("//ci:rules.bzl", "ib_binary")

ib_binary(
    name = "cycles",
    srcs = ["cycles.cc"],
    deps = [
        "//src/ipoib",
        "//src/transport:send_engine",
        "//third_party:benchmark",
    ],
)

ib_binary(
    name = "make_capture",
    testonly = True,
    srcs = ["make_capture.cc"],
    copts = ["-O2"],
    deps = ["//property_tests/packets:traffic"],
)
