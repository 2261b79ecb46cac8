load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "traffic",
    srcs = [
        "branching_patterns.cc",
        "congestion.cc",
        "flow_file.cc",
        "flow_file.h",
        "flow_graphs.cc",
        "flow_graphs.h",
        "flow_spreader.cc",
        "flow_spreader.h",
        "host_kinds.cc",
        "host_kinds.h",
        "link_loads.h",
        "link_weights.cc",
        "link_weights.h",
        "pattern_engine.h",
        "patterns.cc",
        "static_patterns.cc",
        "static_routes.cc",
        "static_routes.h",
        "traffic.cc",
    ],
    hdrs = [
        "congestion.h",
        "patterns.h",
        "traffic.h",
    ],
    visibility = [
        "//ci/benchmarks:__subpackages__",
        "//hw_tests:__subpackages__",
        "//property_tests:__subpackages__",
        "//verify:__subpackages__",
    ],
    deps = [
        "//src/fabric/generate:random",
        "//src/formats/health:routing_log",
        "//third_party:absl",
        "//third_party:tbb",
        "//verify/evidence",
        "//verify/forwarding",
        "//verify/trace:port_finder",
    ],
)

ib_test(
    name = "traffic_test",
    srcs = [
        "patterns_test.cc",
        "traffic_test.cc",
    ],
    deps = [
        ":traffic",
        "//src/fabric/generate",
        "//src/fabric/generate:random",
        "//verify/cli:scratch",
        "//verify/evidence:testing",
    ],
)
