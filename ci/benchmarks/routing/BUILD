load("//ci:rules.bzl", "ib_binary")

ib_binary(
    name = "compare",
    testonly = True,
    srcs = [
        "compare.cc",
        "contenders.cc",
        "contenders.h",
    ],
    tags = ["manual"],
    deps = [
        "//hw_tests/rigs/sim",
        "//property_tests/routing:oracles",
        "//src/fabric/generate:damage",
        "//src/fabric/generate:tree_recipe",
        "//src/routing",
        "//src/routing:prepare",
        "//src/routing/tree",
        "//verify:check",
        "//verify/traffic",
    ],
)

ib_binary(
    name = "steps",
    srcs = ["steps.cc"],
    tags = ["manual"],
    deps = [
        "//src/routing",
        "//src/routing:prepare",
        "//verify:check",
    ],
)
