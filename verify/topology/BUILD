load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "topology",
    srcs = [
        "area.cc",
        "as_planned.cc",
        "consistent.cc",
        "link_rate.cc",
        "plan_match.cc",
        "plan_match.h",
        "port_names.cc",
        "port_names.h",
        "rails.cc",
        "requirements.h",
        "symmetric.cc",
    ],
    hdrs = ["area.h"],
    visibility = ["//:project"],
    deps = [
        "//src/formats/host_list",
        "//src/formats/ibdiagnet",
        "//src/formats/plan",
        "//src/formats/topology",
        "//third_party:absl",
        "//third_party:boost_headers",
        "//verify/evidence",
        "//verify/forwarding:switch_graph",
    ],
)

ib_test(
    name = "topology_test",
    srcs = ["topology_test.cc"],
    deps = [
        "//src/fabric/generate",
        "//verify/cli:scratch",
        "//verify/routing:testing",
    ],
)

ib_test(
    name = "cluster_test",
    srcs = ["cluster_test.cc"],
    deps = [
        ":topology",
        "//src/fabric/generate",
        "//verify/cli:scratch",
        "//verify/evidence:testing",
    ],
)
