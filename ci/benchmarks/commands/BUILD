load("//ci:rules.bzl", "ib_binary")

ib_binary(
    name = "make_tables",
    srcs = ["make_tables.cc"],
    deps = [
        "//src/fabric/distances",
        "//src/fabric/generate",
        "//src/formats/write:opensm_dumps",
        "//verify:check",
    ],
)
