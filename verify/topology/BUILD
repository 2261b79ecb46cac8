load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "topology",
    srcs = [
        "area.cc",
        "as_planned.cc",
        "consistent.cc",
        "link_rate.cc",
        "requirements.h",
    ],
    hdrs = ["area.h"],
    visibility = ["//:project"],
    deps = [
        "//src/formats/topology",
        "//verify/evidence",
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
