load("//ci:rules.bzl", "ib_binary")

# OpenSM loads it by `event_plugin_name ibverify_router`, and provides its own symbols.
ib_binary(
    name = "libibverify_router.so",
    srcs = [
        "engine.cc",
        "engine.h",
        "opensm_api.h",
        "plugin.cc",
        "read_subnet.cc",
        "read_subnet.h",
    ],
    # OpenSM's headers include each other by paths below these. One built from source comes first.
    copts = [
        "-idirafter/usr/local/include/infiniband",
        "-idirafter/usr/include/infiniband",
    ],
    linkopts = [
        "-Wl,--version-script=$(location exports.lds)",
        "-Wl,--gc-sections",
        "-Wl,--as-needed",
        # TBB's threads may outlive OpenSM's dlclose().
        "-Wl,-z,nodelete",
        # Abseil's static libraries are not position-independent, so the shared ones come first.
        "-labsl_raw_hash_set",
        "-labsl_hash",
        "-labsl_city",
        "-labsl_low_level_hash",
        "-labsl_throw_delegate",
        "-labsl_strings",
    ],
    linkshared = True,
    visibility = ["//:project"],
    deps = [
        "exports.lds",
        "//src/formats/input:output_file",
        "//src/formats/write:opensm_dumps",
        "//src/multicast:tree_builder",
        "//src/routing",
    ],
)
