load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//:reference_users"])

# For the mutants.
exports_files(glob(["*.cc"]))

ib_library(
    name = "group_registry",
    srcs = [
        "group_registry.cc",
        "solicited_node.cc",
    ],
    hdrs = [
        "group_registry.h",
        "solicited_node.h",
    ],
    deps = [
        "//src/fabric/multicast",
        "//third_party:absl",
    ],
)

ib_library(
    name = "tree_builder",
    srcs = [
        "channel_order.cc",
        "spanning_trees.cc",
        "tree_builder.cc",
    ],
    hdrs = [
        "channel_order.h",
        "spanning_trees.h",
        "tree_builder.h",
    ],
    deps = [
        "//src/fabric/multicast",
        "//third_party:absl",
    ],
)

ib_library(
    name = "mft_distributor",
    srcs = [
        "mft_distributor.cc",
        "mft_smp.cc",
        "top_keeper.cc",
    ],
    hdrs = [
        "mft_distributor.h",
        "mft_smp.h",
        "top_keeper.h",
    ],
    deps = [
        "//src/fabric/multicast",
        "//third_party:ibmad",
    ],
)

ib_library(
    name = "multicast",
    srcs = ["multicast_manager.cc"],
    hdrs = ["multicast_manager.h"],
    deps = [
        ":group_registry",
        ":mft_distributor",
        ":tree_builder",
    ],
)

ib_test(
    name = "multicast_test",
    srcs = [
        "multicast_test.cc",
        "trees_test.cc",
    ],
    deps = [
        ":multicast",
        "//src/fabric/generate",
        "//src/multicast/replay",
        "//src/routing",
    ],
)
