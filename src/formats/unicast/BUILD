load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "unicast",
    srcs = [
        "assemble_tables.cc",
        "ca_order.cc",
        "far.cc",
        "fdbs.cc",
        "infer_lmc.cc",
        "infer_lmc.h",
        "lft.cc",
        "lft_dump.cc",
        "path_sl.cc",
        "sl2vl.cc",
    ],
    hdrs = [
        "assemble_tables.h",
        "ca_order.h",
        "formats.h",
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
