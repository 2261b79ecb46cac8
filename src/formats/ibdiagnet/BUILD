load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "ibdiagnet",
    srcs = [
        "csv_section.cc",
        "csv_section.h",
        "database.h",
        "db_csv.cc",
        "fabric_sections.cc",
        "formats.cc",
        "health_files.cc",
        "health_sections.cc",
        "log.cc",
        "net_dump.cc",
        "readers.h",
        "run_file.cc",
        "run_file.h",
        "runs.cc",
    ],
    hdrs = ["formats.h"],
    visibility = [
        "//ci/benchmarks:__subpackages__",
        "//src/formats:__subpackages__",
        "//verify:__subpackages__",
    ],
    deps = [
        "//src/fabric",
        "//src/formats/health",
        "//src/formats/input",
        "//src/formats/partitions:pkey_tables",
        "//src/formats/topology",
        "//third_party:absl",
        "//third_party:tbb",
    ],
)
