load("//hw_tests/rigs:suite.bzl", "hil_suite")

hil_suite(
    name = "file_engine",
    srcs = ["file_engine.cc"],
    rig = "//hw_tests/rigs/sim",
    deps = [
        "//hw_tests/subnet:subnet_suite",
        "//src/fabric/generate:tree_recipe",
        "//src/formats/write:opensm_dumps",
        "//src/routing",
        "//verify:check",
    ],
)
