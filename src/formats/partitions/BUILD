load("//ci:rules.bzl", "ib_library")

package(default_visibility = [
    "//hw_tests:__subpackages__",
    "//src:__subpackages__",
    "//verify:__subpackages__",
])

ib_library(
    name = "pkey_tables",
    hdrs = ["pkey_tables.h"],
    deps = ["//src/fabric:ids"],
)
