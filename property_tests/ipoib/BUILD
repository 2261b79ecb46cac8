load("//ci:rules.bzl", "ib_library", "ib_test")
load("//property_tests/mutants:mutants.bzl", "mutant_test")

ib_library(
    name = "properties",
    testonly = True,
    srcs = ["properties.cc"],
    deps = [
        "//src/ipoib/properties",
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
    source = "//src/ipoib:" + source,
) for name, source, filter in [
    ("update_test_inverted", "connections.cc", "Reaping.*"),
    ("busy_connection_reaped", "connections.cc", "Reaping.*"),
    ("whole_page_as_zero_bytes", "buffer.cc", "Receive.*"),
    ("fragment_count_not_reduced", "buffer.cc", "Receive.*"),
    ("unused_pages_leaked", "receiver.cc", "Receive.*"),
    ("page_handed_over_twice", "receiver.cc", "Receive.*"),
    ("no_repost_after_drop", "receiver.cc", "Receive.*"),
]]
