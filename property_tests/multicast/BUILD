load("//ci:rules.bzl", "ib_library", "ib_test")
load("//property_tests/mutants:mutants.bzl", "mutant_test")

ib_library(
    name = "registry_properties",
    testonly = True,
    srcs = ["registry_properties.cc"],
    deps = [
        "//src/multicast:group_registry",
        "//third_party:rapidcheck",
    ],
    alwayslink = True,
)

ib_library(
    name = "model_switches",
    testonly = True,
    srcs = ["model_switches.cc"],
    hdrs = ["model_switches.h"],
    copts = ["-O1"],
    deps = ["//src/multicast:mft_distributor"],
)

FABRIC_DEPS = [
    "//src/fabric/generate",
    "//src/fabric/generate:random",
    "//src/multicast",
    "//src/routing",
    "//third_party:rapidcheck",
    "//verify/multicast",
]

ib_library(
    name = "manager_properties",
    testonly = True,
    srcs = ["manager_properties.cc"],
    deps = FABRIC_DEPS + [":model_switches"],
    alwayslink = True,
)

ib_test(
    name = "multicast_properties",
    srcs = ["checker_properties.cc"],
    deps = FABRIC_DEPS + [
        ":manager_properties",
        ":registry_properties",
        "//verify/generators",
        "//verify/routing",
    ],
)

[
    mutant_test(
        name = name,
        patch = "mutants/%s.patch" % name,
        properties = properties,
        source = source,
    )
    for properties, source, names in [
        (
            ":registry_properties",
            "//src/multicast:group_registry.cc",
            [
                "groups_collapsed",
                "mlid_freed_with_first_group",
                "partner_by_ten_bytes",
            ],
        ),
        (
            ":registry_properties",
            "//src/multicast:solicited_node.cc",
            [
                "loose_signature",
                "shared_across_pkeys",
                "shared_across_scopes",
            ],
        ),
        (
            ":manager_properties",
            "//src/multicast:mft_distributor.cc",
            [
                "beyond_capacity",
                "clean_on_send",
                "last_removal_unsent",
                "never_sent_per_block",
                "past_table_end",
                "reset_ignored",
                "send_everything",
            ],
        ),
        (
            ":manager_properties",
            "//src/multicast:tree_builder.cc",
            ["unrouted_after_failure"],
        ),
    ]
    for name in names
]
