load("//ci:rules.bzl", "ib_binary")

ib_binary(
    name = "fuzzer",
    testonly = True,
    srcs = ["fuzzer.cc"],
    deps = [
        "//src/formats/lab",
        "//third_party:absl",
        "//third_party:libfuzzer",
        "//third_party:tbb",
        "//verify/cli:command_line",
    ],
)

filegroup(
    name = "seeds",
    srcs = glob(["seeds/**"]),
    visibility = ["//:project"],
)

# Short and seeded, on the ordinary build. ci/fuzz adds coverage and sanitizers.
sh_test(
    name = "fuzz_test",
    size = "medium",
    srcs = ["fuzz.sh"],
    args = [
        "$(location :fuzzer)",
        "-runs=1000",
    ],
    data = [
        ":fuzzer",
        ":seeds",
        "//examples",
        "//verify/routing:ring_dumps",
    ],
)
