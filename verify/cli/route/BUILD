load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "route",
    srcs = ["route.cc"],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//src/formats/roots",
        "//src/formats/write:opensm_dumps",
        "//src/formats/write/far",
        "//src/routing",
        "//src/routing:prepare",
        "//verify/cli:load",
        "//verify/cli/groups",
    ],
)

ib_test(
    name = "route_test",
    srcs = ["route_test.cc"],
    deps = [
        "//src/fabric/generate",
        "//src/formats/write:ibnetdiscover",
        "//verify/cli:testing",
    ],
)
