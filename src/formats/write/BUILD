load("//ci:rules.bzl", "ib_library")

package(default_visibility = ["//:project"])

ib_library(
    name = "ibnetdiscover",
    srcs = ["ibnetdiscover.cc"],
    hdrs = ["ibnetdiscover.h"],
    deps = [
        ":description",
        "//src/fabric",
    ],
)

ib_library(
    name = "description",
    srcs = ["description.cc"],
    hdrs = ["description.h"],
    deps = ["//src/fabric"],
)

ib_library(
    name = "opensm_dumps",
    srcs = ["opensm_dumps.cc"],
    hdrs = ["opensm_dumps.h"],
    deps = [
        ":description",
        "//src/fabric",
        "//src/fabric/distances",
        "//src/formats/health",
        "//src/formats/output",
        "//third_party:tbb",
    ],
)

ib_library(
    name = "shell_quoted",
    hdrs = ["shell_quoted.h"],
    deps = ["//third_party:absl"],
)
