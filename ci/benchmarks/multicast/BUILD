load("//ci:rules.bzl", "ib_binary")

REFERENCE = [
    "//src/fabric/generate",
    "//src/fabric/generate:random",
    "//src/multicast",
    "//src/routing",
]

ib_binary(
    name = "joins",
    testonly = True,
    srcs = ["joins.cc"],
    tags = ["manual"],
    deps = REFERENCE + [
        "//hw_tests/rigs:subnet_agents",
        "//hw_tests/rigs/sim",
        "//src/formats/multicast:mad_trace",
        "//verify/diff",
    ],
)

ib_binary(
    name = "storm",
    srcs = ["storm.cc"],
    tags = ["manual"],
    deps = REFERENCE,
)
