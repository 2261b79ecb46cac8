load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "unicast",
    srcs = [
        "assemble_tables.cc",
        "ca_order.cc",
        "far.cc",
        "assemble_groups.cc",
        "digits.h",
        "far_rows.cc",
        "far_rows.h",
        "lmc.cc",
        "stale_dumps.cc",
        "tool_failure.cc",
        "fdbs.cc",
        "lft.cc",
        "lft_dump.cc",
        "path_sl.cc",
        "sl2vl.cc",
    ],
    hdrs = [
        "assemble_tables.h",
        "ca_order.h",
        "formats.h",
        "far.h",
        "lmc.h",
        "stale_dumps.h",
        "tool_failure.h",
        "lft_dump.h",
        "path_sl.h",
        "sl2vl.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//src/formats/topology",
        "//third_party:absl",
    ],
)
