load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//:project"])

ib_library(
    name = "input",
    srcs = [
        "input.cc",
        "line_prefix.cc",
        "line_prefix.h",
        "line_reader.cc",
        "list_files.cc",
        "list_files.h",
        "prefixed_text.cc",
        "prefixed_text.h",
        "read_documents.cc",
        "recognise.cc",
        "recognise.h",
        "scanner.cc",
        "unpack.cc",
        "unpack.h",
    ],
    hdrs = [
        "dotted_field.h",
        "format.h",
        "input.h",
        "line_reader.h",
        "read_documents.h",
        "scanner.h",
        "whole_text.h",
    ],
    deps = [
        "//src/fabric:ids",
        "//third_party:absl",
        "//third_party:archive",
        "//third_party:icu",
        "//third_party:isal",
        "//third_party:nettle",
        "//third_party:tbb",
    ],
)

ib_library(
    name = "output_file",
    srcs = ["output_file.cc"],
    hdrs = ["output_file.h"],
    deps = ["//src/fabric:ids"],
)

ib_library(
    name = "local_files",
    testonly = True,
    srcs = ["local_files.cc"],
    hdrs = ["local_files.h"],
)

ib_test(
    name = "read_documents_test",
    srcs = ["read_documents_test.cc"],
    deps = [
        ":input",
        "//verify/cli:scratch",
    ],
)
