load("//ci:rules.bzl", "ib_library")
load("//hw_tests/rigs:suite.bzl", "hil_suite")

ib_library(
    name = "scenario",
    testonly = True,
    srcs = [
        "scenario.cc",
        "scenario_file.cc",
        "sm_config.cc",
    ],
    hdrs = [
        "scenario.h",
        "scenario_file.h",
        "sm_config.h",
    ],
    deps = [
        "//hw_tests/rigs:subnet",
        "//hw_tests/rigs/emulator",
        "//src/formats/toml",
        "//src/formats/topology",
        "//src/formats/write:ibnetdiscover",
        "//third_party:absl",
    ],
)

ib_library(
    name = "run",
    testonly = True,
    srcs = [
        "compare.cc",
        "engine_promises.cc",
        "group_model.cc",
        "known_faults.cc",
        "lid_model.cc",
        "master_sm.cc",
        "observe.cc",
        "path_checks.cc",
        "port_checks.cc",
        "regular_tree.cc",
        "run.cc",
        "sa_client.cc",
    ],
    hdrs = [
        "compare.h",
        "engine_promises.h",
        "group_model.h",
        "known_faults.h",
        "lid_model.h",
        "master_sm.h",
        "observe.h",
        "path_checks.h",
        "port_checks.h",
        "regular_tree.h",
        "run.h",
        "sa_client.h",
    ],
    deps = [
        ":scenario",
        "//hw_tests/subnet:waivers",
        "//src/fabric/generate",
        "//src/formats/multicast",
        "//src/formats/unicast",
        "//src/formats/write:opensm_dumps",
        "//verify:check",
        "//verify/diff",
        "//verify/partitions",
        "//verify/traffic",
    ],
)

ib_library(
    name = "search",
    testonly = True,
    srcs = [
        "draw_config.cc",
        "draw_config.h",
        "draw_fabric.cc",
        "draw_scenario.cc",
        "search.cc",
        "shrink.cc",
        "themes.cc",
    ],
    hdrs = [
        "draw_fabric.h",
        "draw_scenario.h",
        "search.h",
        "shrink.h",
        "themes.h",
    ],
    deps = [
        ":run",
        "//src/draw",
        "//src/fabric/generate:random",
    ],
)

ib_library(
    name = "suite",
    testonly = True,
    srcs = ["suite.cc"],
    hdrs = ["suite.h"],
    deps = [
        ":search",
        "//hw_tests/campaign:search",
        "//hw_tests/rigs/sim",
        "//hw_tests/subnet:subnet_suite",
    ],
)

ib_library(
    name = "replay",
    testonly = True,
    srcs = ["replay.cc"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = [
        ":suite",
        "//hw_tests/campaign:case",
    ],
    alwayslink = True,
)

hil_suite(
    name = "state_machine",
    srcs = ["state_machine.cc"],
    rig = "//hw_tests/rigs/sim",
    deps = [
        ":replay",
        ":suite",
    ],
)

hil_suite(
    name = "plugin_machine",
    srcs = ["plugin_machine.cc"],
    args = ["--steps=1000"],
    data = ["//src/routing/opensm:libibverify_router.so"],
    rig = "//hw_tests/rigs/sim",
    tags = ["nosan"],
    deps = [
        ":suite",
        "//src/routing",
    ],
)

hil_suite(
    name = "scenarios",
    srcs = ["scenarios_test.cc"],
    data = glob(["cases/*.toml"]),
    rig = "//hw_tests/rigs/sim",
    deps = [":suite"],
)
