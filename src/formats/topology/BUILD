load("//ci:rules.bzl", "ib_library")

ib_library(
    name = "topology",
    srcs = [
        "failed_command.h",
        "iblinkinfo.cc",
        "ibnetdiscover.cc",
        "ibnetdiscover_ports.cc",
        "merge.cc",
        "node_name_map.cc",
        "subnet_lst.cc",
        "topology_dump.cc",
    ],
    hdrs = [
        "formats.h",
        "merge.h",
        "node_name_map.h",
        "switch_settings.h",
        "topology_dump.h",
    ],
    visibility = ["//:project"],
    deps = [
        "//src/fabric",
        "//src/formats/failures",
        "//src/formats/input",
        "//third_party:absl",
    ],
)
