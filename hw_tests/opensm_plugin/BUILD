load("//hw_tests/rigs:suite.bzl", "hil_suite")

hil_suite(
    name = "plugin",
    srcs = ["plugin_test.cc"],
    data = ["//src/routing/opensm:libibverify_router.so"],
    rig = "//hw_tests/rigs/sim",
    tags = ["nosan"],
    deps = [
        "//hw_tests/subnet:subnet_suite",
        "//src/fabric/generate:tree_recipe",
        "//src/routing",
        "//verify:check",
    ],
)
