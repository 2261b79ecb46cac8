load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//:reference_users"])

exports_files(["ftree.cc"])

# The loops over whole rows of a table need the vectoriser.
_VECTORISED = ["-O3"]

ib_library(
    name = "routing",
    srcs = [
        "addresses.cc",
        "addresses.h",
        "detours.cc",
        "detours.h",
        "previous.cc",
        "previous.h",
        "router.cc",
        "turns.cc",
        "turns.h",
    ],
    hdrs = ["router.h"],
    copts = _VECTORISED,
    deps = [
        ":balanced",
        ":ftree",
        ":tree",
    ],
)

ib_library(
    name = "balanced",
    srcs = [
        "balanced.cc",
        "flows.cc",
        "lanes.cc",
        "link_loads.cc",
        "link_loads.h",
        "path_search.cc",
        "path_search.h",
        "shift_pattern.cc",
        "shift_pattern.h",
        "shift_sweep.cc",
    ],
    hdrs = [
        "balanced.h",
        "flows.h",
        "lanes.h",
        "shift_sweep.h",
    ],
    copts = _VECTORISED,
    visibility = ["//visibility:private"],
    deps = [":tree"],
)

ib_library(
    name = "ftree",
    srcs = ["ftree.cc"],
    hdrs = ["ftree.h"],
    deps = [":tree"],
)

ib_library(
    name = "tree",
    srcs = [
        "host_order.cc",
        "parallel.cc",
        "ranking.cc",
        "switch_graph.cc",
        "tree.cc",
        "up_down_paths.cc",
    ],
    hdrs = [
        "host_order.h",
        "parallel.h",
        "ranking.h",
        "switch_graph.h",
        "tree.h",
        "up_down_paths.h",
    ],
    copts = _VECTORISED,
    deps = [
        "//src/fabric",
        "//src/fabric/distances",
        "//third_party:tbb",
    ],
)

ib_test(
    name = "routing_test",
    srcs = ["routing_test.cc"],
    deps = [
        ":routing",
        "//src/fabric/generate",
    ],
)
