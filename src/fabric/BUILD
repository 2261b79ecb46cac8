load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

ib_library(
    name = "ids",
    hdrs = [
        "ids.h",
        "input_error.h",
    ],
    deps = ["//third_party:fmt"],
)

ib_library(
    name = "fabric",
    srcs = [
        "counterparts.cc",
        "link_rate.cc",
        "node_names.cc",
        "planes.cc",
        "planes.h",
        "topology.cc",
        "topology_builder.cc",
    ],
    hdrs = [
        "counterparts.h",
        "fabric.h",
        "joined_sets.h",
        "link_rate.h",
        "node_names.h",
        "service_levels.h",
        "topology.h",
        "topology_builder.h",
        "unicast_tables.h",
    ],
    deps = [
        ":ids",
        "//third_party:absl",
        "//third_party:boost_headers",
    ],
)
