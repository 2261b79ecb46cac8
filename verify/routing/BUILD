load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = [
    "//ci/benchmarks:__subpackages__",
    "//hw_tests:__subpackages__",
    "//property_tests:__subpackages__",
    "//verify:__subpackages__",
])

ib_library(
    name = "routing",
    srcs = [
        "adaptive_groups.cc",
        "area.cc",
        "balanced.cc",
        "credit_loop_free.cc",
        "minimal.cc",
        "reachable.cc",
    ],
    hdrs = [
        "area.h",
        "requirements.h",
    ],
    deps = [
        "//src/formats:fabric_files",
        "//src/formats/unicast",
        "//third_party:boost_headers",
        "//verify/routing/credit",
        "//verify/routing/survey",
    ],
)

ib_library(
    name = "testing",
    testonly = True,
    hdrs = ["testing.h"],
    deps = [
        ":routing",
        "//verify/evidence:testing",
        "//verify/topology",
    ],
)

filegroup(
    name = "ring_dumps",
    srcs = glob(["testdata/*"]),
)

ib_test(
    name = "routing_test",
    srcs = [
        "adaptive_groups_test.cc",
        "adaptive_test.cc",
        "doubtful_tables_test.cc",
        "dumps_test.cc",
        "findings_test.cc",
        "planes_test.cc",
    ],
    data = [":ring_dumps"],
    deps = [
        ":testing",
        "//src/fabric/generate",
        "//src/formats/write:ibnetdiscover",
        "//src/formats/write:opensm_dumps",
        "//verify/cli:scratch",
        "//verify/forwarding:testing",
        "//verify/routing/credit",
        "//verify/trace",
    ],
)
