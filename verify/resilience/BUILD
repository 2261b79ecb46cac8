load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "resilience",
    srcs = [
        "bandwidth.cc",
        "bandwidth.h",
        "crossings.cc",
        "crossings.h",
        "follow_routes.h",
        "interruption.cc",
        "interruption.h",
        "loss.cc",
        "named_loss.cc",
        "parts.cc",
        "parts.h",
        "single_losses.cc",
        "up_down.cc",
        "up_down.h",
        "wording.cc",
        "wording.h",
    ],
    hdrs = [
        "loss.h",
        "whatif.h",
    ],
    visibility = [
        "//hw_tests:__subpackages__",
        "//property_tests:__subpackages__",
        "//verify/cli:__subpackages__",
    ],
    deps = [
        "//src/formats/host_list",
        "//third_party:boost_headers",
        "//third_party:tbb",
        "//verify/evidence",
        "//verify/forwarding",
        "//verify/forwarding:switch_graph",
        "//verify/forwarding/pods",
    ],
)

ib_test(
    name = "resilience_test",
    srcs = ["resilience_test.cc"],
    deps = [
        ":resilience",
        "//src/fabric/generate",
        "//third_party:tbb",
        "//verify/forwarding:testing",
    ],
)
