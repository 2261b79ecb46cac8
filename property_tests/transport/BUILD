load("//ci:rules.bzl", "ib_library", "ib_test")
load("//property_tests/mutants:mutants.bzl", "mutant_test")

ib_library(
    name = "properties",
    testonly = True,
    srcs = ["properties.cc"],
    deps = [
        "//property_tests/packets:verdict",
        "//src/draw",
        "//src/transport/properties",
        "//third_party:rapidcheck",
    ],
    alwayslink = True,
)

ib_test(
    name = "properties_test",
    deps = [":properties"],
)

[mutant_test(
    name = name,
    filter = filter,
    patch = "mutants/%s.patch" % name,
    properties = ":properties",
    source = "//src/transport:" + source,
) for name, source, filter in [
    ("pad_16b_to_four_bytes", "header_builder.cc", "Headers.Decode*"),
    ("length_without_icrc", "header_builder.cc", "Headers.Decode*"),
    ("grh_length_with_lrh", "header_builder.cc", "Headers.Decode*"),
    ("lid_16b_cut_to_16_bits", "header_builder.cc", "Headers.Decode*"),
    ("becn_lost_to_reuse", "header_builder.cc", "Headers.AreReused*"),
    ("psn_does_not_wrap", "queue_pair.cc", "Engine.Delivers*"),
    ("refused_packet_dropped", "send_engine.cc", "Engine.Delivers*"),
    ("refused_packet_reordered", "queue_pair.cc", "Engine.Delivers*"),
    ("loopback_ignores_lmc", "send_engine.cc", "Engine.LoopsBack*"),
    ("yield_never_fires", "send_engine.cc", "Engine.Yields*"),
    ("waiters_overtaken", "send_engine.cc", "Engine.Starves*"),
]]
