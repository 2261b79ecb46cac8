load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "whatif",
    srcs = [
        "parse_loss.cc",
        "parse_loss.h",
        "whatif.cc",
    ],
    visibility = ["//verify/cli:__pkg__"],
    deps = [
        "//src/fabric/generate",
        "//src/formats/host_list",
        "//src/formats/write:ibnetdiscover",
        "//verify/cli:claim_outputs",
        "//verify/cli:load",
        "//verify/evidence:whole_topology",
        "//verify/resilience",
        "//verify/trace:port_finder",
    ],
)

ib_test(
    name = "whatif_test",
    srcs = ["whatif_test.cc"],
    deps = [
        "//src/fabric/generate",
        "//src/formats/write:ibnetdiscover",
        "//verify/cli:testing",
    ],
)
