load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//visibility:public"])

ib_library(
    name = "survey",
    srcs = [
        "credit_loop.cc",
        "dependency_graph.cc",
        "explain.cc",
        "lanes.cc",
        "ledger.cc",
        "route_survey.cc",
        "route_tree.cc",
        "shortest_cycles.cc",
        "switch_graph.cc",
    ],
    hdrs = [
        "credit_loop.h",
        "dependency_graph.h",
        "explain.h",
        "fingerprint.h",
        "lanes.h",
        "ledger.h",
        "route_survey.h",
        "route_tree.h",
        "shortest_cycles.h",
        "switch_graph.h",
    ],
    deps = [
        "//third_party:absl",
        "//third_party:boost_headers",
        "//third_party:tbb",
        "//verify/evidence",
    ],
)

ib_library(
    name = "routing",
    srcs = [
        "area.cc",
        "balanced.cc",
        "credit_loop_free.cc",
        "minimal.cc",
        "reachable.cc",
    ],
    hdrs = [
        "area.h",
        "requirements.h",
    ],
    deps = [
        ":survey",
        "//src/formats:fabric_files",
        "//third_party:boost_headers",
    ],
)

ib_library(
    name = "testing",
    testonly = True,
    hdrs = ["testing.h"],
    deps = [
        ":routing",
        "//verify/evidence:testing",
        "//verify/topology",
    ],
)

filegroup(
    name = "ring_dumps",
    srcs = glob(["testdata/*"]),
)

ib_test(
    name = "routing_test",
    srcs = [
        "dumps_test.cc",
        "findings_test.cc",
    ],
    data = [":ring_dumps"],
    deps = [
        ":testing",
        "//src/fabric/generate",
        "//verify/cli:scratch",
    ],
)
