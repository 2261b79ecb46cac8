load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "survey",
    srcs = [
        "adaptive_surveyor.cc",
        "adaptive_surveyor.h",
        "explain.cc",
        "fault_counts.cc",
        "route_survey.cc",
        "sl_tracker.cc",
        "sl_tracker.h",
        "static_surveyor.cc",
        "static_surveyor.h",
    ],
    hdrs = [
        "explain.h",
        "fault_counts.h",
        "fingerprint.h",
        "route_survey.h",
    ],
    visibility = [
        "//property_tests/checkers:__pkg__",
        "//verify:__subpackages__",
    ],
    deps = [
        "//third_party:absl",
        "//third_party:tbb",
        "//verify/evidence",
        "//verify/forwarding",
        "//verify/routing/credit:dependency_graph",
    ],
)
