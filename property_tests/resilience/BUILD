load("//ci:rules.bzl", "ib_test")

ib_test(
    name = "whatif_test",
    srcs = [
        "any_fabric.cc",
        "any_fabric.h",
        "brute_force.cc",
        "brute_force.h",
        "whatif_test.cc",
    ],
    deps = [
        "//src/draw",
        "//src/fabric/generate",
        "//src/formats/host_list",
        "//third_party:rapidcheck",
        "//verify/evidence:testing",
        "//verify/forwarding:switch_graph",
        "//verify/resilience",
    ],
)
