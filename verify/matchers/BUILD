load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "matchers",
    testonly = True,
    srcs = ["matchers.cc"],
    hdrs = ["matchers.h"],
    visibility = ["//:project"],
    deps = [
        "//third_party:rapidcheck",
        "//verify:check",
        "//verify/gate",
        "//verify/report:terminal",
    ],
)

ib_test(
    name = "matchers_test",
    srcs = ["matchers_test.cc"],
    data = ["//examples"],
    deps = [":matchers"],
)
