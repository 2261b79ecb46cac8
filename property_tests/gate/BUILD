load("//ci:rules.bzl", "ib_test")

ib_test(
    name = "gate_properties",
    srcs = [
        "damaged_input_properties.cc",
        "output_properties.cc",
        "sample_runs.cc",
        "sample_runs.h",
    ],
    data = [
        "//examples",
        "//property_tests/fuzz:seeds",
        "//verify/routing:ring_dumps",
    ],
    deps = [
        "//third_party:absl",
        "//third_party:rapidcheck",
        "//verify/cli:testing",
        "//verify/cli/gate_tests:all_files",
        "//verify/cli/gate_tests:unprivileged",
    ],
)
