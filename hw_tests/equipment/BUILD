load("//ci:rules.bzl", "ib_binary", "ib_library")
load(":embed.bzl", "embedded_file")

ib_library(
    name = "equipment",
    testonly = True,
    srcs = [
        "equipment.cc",
        "layer_bytes.cc",
    ],
    hdrs = [
        "equipment.h",
        "settings.h",
    ],
    visibility = ["//hw_tests:__subpackages__"],
    deps = [
        "//src/formats/input:output_file",
        "//src/process",
    ],
)

ib_binary(
    name = "libequipment.so",
    testonly = True,
    srcs = glob(["layer/*"]) + ["settings.h"],
    # It is loaded into OpenSM, so it must take on no sanitizer, nor a sanitizer's library.
    copts = [
        "-O1",
        "-fno-sanitize=all",
        "-fvisibility=hidden",
    ],
    linkopts = [
        "-s",
        "-nodefaultlibs",
        "-lstdc++",
        "-lgcc_s",
        "-lc",
    ],
    linkshared = True,
    deps = ["//third_party:ibmad"],
)

embedded_file(
    name = "layer_bytes",
    src = ":libequipment.so",
    symbol = "EquipmentLayer",
)

ib_library(
    name = "equipment_cases",
    testonly = True,
    srcs = [
        "partitions_test.cc",
        "quirks_test.cc",
    ],
    deps = ["//hw_tests/rigs/sim:live_fixture"],
    alwayslink = True,
)

cc_test(
    name = "equipment_test",
    size = "large",
    linkstatic = True,
    deps = [
        ":equipment_cases",
        "//hw_tests/rigs:main",
    ],
)
