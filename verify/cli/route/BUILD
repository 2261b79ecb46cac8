load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "route",
    srcs = [
        "roots.cc",
        "roots.h",
        "route.cc",
    ],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//src/fabric/generate",
        "//src/formats/write:opensm_dumps",
        "//src/routing",
        "//verify/cli:load",
        "//verify/cli/groups",
    ],
)
