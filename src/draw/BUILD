load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "draw",
    testonly = True,
    srcs = [
        "draw.cc",
        "noise.cc",
    ],
    hdrs = [
        "draw.h",
        "noise.h",
    ],
    # Properties spend much of their time here.
    copts = ["-O2"],
    visibility = ["//:reference_users"],
    deps = ["//third_party:rapidcheck"],
)
