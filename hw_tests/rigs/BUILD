load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

config_setting(
    name = "on_lab",
    define_values = {"rig": "lab"},
)

ib_library(
    name = "rig",
    testonly = True,
    srcs = [
        "keep.cc",
        "options.cc",
        "registry.cc",
        "rig.cc",
    ],
    hdrs = [
        "keep.h",
        "options.h",
        "registry.h",
        "rig.h",
    ],
    deps = [
        "//src/formats/input:local_files",
        "//src/formats/input:output_file",
        "//src/process",
        "//verify/evidence",
    ],
)

ib_library(
    name = "suite",
    testonly = True,
    hdrs = ["suite.h"],
    deps = [
        ":rig",
        "//third_party:gtest",
    ],
)

ib_library(
    name = "main",
    testonly = True,
    srcs = ["main.cc"],
    deps = [":suite"],
)

ib_library(
    name = "subnet",
    testonly = True,
    srcs = [
        "opensm.cc",
        "subnet.cc",
    ],
    hdrs = [
        "opensm.h",
        "subnet.h",
    ],
    deps = [
        ":rig",
        "//src/fabric",
        "//src/formats/input",
        "//src/formats/input:output_file",
    ],
)

# What Subnet's Join(), Snapshot() and Ibverify() run on a host.
ib_library(
    name = "subnet_agents",
    testonly = True,
    srcs = [
        "ibverify_agent.cc",
        "multicast_agent.cc",
    ],
    deps = [
        ":rig",
        "//third_party:ibumad",
        "//verify/cli:command_line",
    ],
    alwayslink = True,
)
