load("//ci:rules.bzl", "ib_test")

ib_test(
    name = "route_checkers_test",
    srcs = [
        "any_fabric.cc",
        "any_fabric.h",
        "naive_walk.cc",
        "naive_walk.h",
        "route_checkers_test.cc",
    ],
    deps = [
        "//src/fabric/generate",
        "//src/fabric/generate:random",
        "//third_party:rapidcheck",
        "//verify/routing:testing",
        "//verify/routing/credit",
        "//verify/trace",
        "//verify/traffic",
    ],
)
