load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "health",
    srcs = [
        "area.cc",
        "bit_errors.cc",
        "counter_rises.cc",
        "counter_rises.h",
        "engine.cc",
        "firmware.cc",
        "ibdiagnet_clean.cc",
        "places.cc",
        "port_errors.cc",
        "requirements.h",
        "responsive.cc",
        "single_master.cc",
    ],
    hdrs = ["area.h"],
    visibility = ["//:project"],
    deps = [
        "//src/formats/health",
        "//src/formats/health:routing_log",
        "//src/formats/ibdiagnet",
        "//verify/evidence",
    ],
)

ib_test(
    name = "health_test",
    srcs = [
        "counters_test.cc",
        "devices_test.cc",
        "health_test.cc",
        "testing.h",
    ],
    deps = [
        ":health",
        "//src/fabric/generate",
        "//verify/cli:scratch",
        "//verify/evidence:testing",
    ],
)

ib_test(
    name = "ibdiagnet_test",
    srcs = ["ibdiagnet_test.cc"],
    deps = [
        ":health",
        "//third_party:absl",
        "//verify/cli:scratch",
        "//verify/routing:testing",
    ],
)
