load("//ci:rules.bzl", "ib_library", "ib_test")
load("//property_tests/mutants:mutants.bzl", "mutant_test")

ib_library(
    name = "oracles",
    testonly = True,
    srcs = [
        "oracles.cc",
        "route_walk.cc",
    ],
    hdrs = [
        "oracles.h",
        "route_walk.h",
    ],
    copts = ["-O1"],
    visibility = ["//ci/benchmarks/routing:__pkg__"],
    deps = [
        "//src/routing",
        "//src/routing/tree",
        "//verify:check",
        "//verify/traffic",
    ],
)

ib_library(
    name = "properties",
    testonly = True,
    srcs = ["router_properties.cc"],
    deps = [
        ":oracles",
        "//src/fabric/generate:damage",
        "//src/routing/ftree",
        "//verify/generators",
    ],
    alwayslink = True,
)

ib_test(
    name = "router_test",
    deps = [":properties"],
)

ib_test(
    name = "quality_test",
    srcs = ["quality_test.cc"],
    deps = [
        ":oracles",
        "//src/fabric/generate:damage",
        "//verify/evidence:testing",
    ],
)

[mutant_test(
    name = fault,
    filter = "FtreeEngine." + property,
    patch = "mutants/%s.patch" % fault,
    properties = ":properties",
    source = "//src/routing/ftree:ftree.cc",
) for fault, property in {
    "counts_routes_not_made": "CountersEqualTheRoutesMade",
    "no_guid_tie_break": "ClimbsInOneStrictTotalOrder",
    "second_key_one_sided": "ClimbsInOneStrictTotalOrder",
    "secondary_paths_skip_a_group": "RoutesEverySwitchThatHasAnUpDownPath",
    "stale_least_down": "CachesTheLeastLoadedDownGroup",
    "stale_sort": "CountersEqualTheRoutesMade",
}.items()]

# Faults planted in the default engine and in the parts that both engines share.
[mutant_test(
    name = fault,
    filter = property,
    patch = "mutants/%s.patch" % fault,
    properties = ":properties",
    source = "//src/routing/" + source,
) for fault, (source, property) in {
    "crowding_is_free": ("balanced:link_loads.cc", "Router.SpreadsTheFlowsOfFailedCables"),
    "every_turn_is_safe": ("detours:turns.cc", "Router.JoinsEverySwitchToEveryLidWithoutACreditLoop"),
    "idle_switches_join_planes": ("tree:tree.cc", "Router.AnIdleLevelAddsNoCongestion"),
    "levels_share_one_count": ("balanced:uplink_plan.cc", "Router.NoShiftIsCongestedOnAHealthyTree"),
    "repair_keeps_displaced_flows": ("previous:reroute.cc", "Previous.AnyFailuresAndRepairsEndWithoutCongestion"),
    "slow_links_keep_their_share": ("balanced:load_bounds.cc", "Router.SharesRoutesOutByRate"),
    "switch_routes_move_with_the_pivot": ("detours:detours.cc", "Previous.AFailedCableChangesOnlyWhatItMust"),
}.items()]

ib_test(
    name = "detours_test",
    srcs = ["detours_test.cc"],
    deps = [
        ":oracles",
        "//src/routing:testing",
    ],
)
