load("//ci:rules.bzl", "ib_binary", "ib_library")
load("//hw_tests/equipment:embed.bzl", "embedded_file")

ib_library(
    name = "emulator",
    testonly = True,
    srcs = [
        "devices.cc",
        "emulator.cc",
        "idle_watch.cc",
        "preload_bytes.cc",
        "protocol.h",
        "sm_process.cc",
        "sma.cc",
        "sma.h",
    ],
    hdrs = [
        "devices.h",
        "emulator.h",
        "idle_watch.h",
        "sm_process.h",
    ],
    # Every MAD passes through here.
    copts = ["-O1"],
    visibility = ["//hw_tests:__subpackages__"],
    deps = [
        "//src/fabric",
        "//src/fabric/multicast",
        "//src/formats/partitions:pkey_tables",
        "//src/process",
        "//third_party:ibmad",
    ],
)

ib_binary(
    name = "libpreload.so",
    testonly = True,
    srcs = [
        "preload.cc",
        "protocol.h",
    ],
    # It is loaded into OpenSM, so it must take on no sanitizer, nor a sanitizer's library.
    copts = ["-fno-sanitize=all"],
    linkopts = [
        "-s",
        "-nodefaultlibs",
        "-lc",
    ],
    linkshared = True,
    deps = ["//third_party:ibumad"],
)

embedded_file(
    name = "preload_bytes",
    src = ":libpreload.so",
    symbol = "EmulatorPreloadLibrary",
)
