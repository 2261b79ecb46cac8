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
        "rails.cc",
        "requirements.h",
        "symmetric.cc",
    ],
    hdrs = ["area.h"],
    visibility = ["//:project"],
    deps = [
        ":port_names",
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

ib_library(
    name = "port_names",
    srcs = ["port_names.cc"],
    hdrs = ["port_names.h"],
    deps = [
        "//src/formats/host_list",
        "//src/formats/input",
        "//src/formats/plan",
        "//third_party:absl",
    ],
)

ib_test(
    name = "topology_test",
    srcs = [
        "plan_test.cc",
        "rails_test.cc",
        "symmetric_test.cc",
        "testing.cc",
        "testing.h",
        "topology_test.cc",
    ],
    deps = [
        ":port_names",
        "//src/fabric/generate",
        "//src/formats/write:ibnetdiscover",
        "//verify/cli:scratch",
        "//verify/routing:testing",
    ],
)
