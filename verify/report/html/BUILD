load("//ci:rules.bzl", "ib_library", "ib_test")
load(":embed.bzl", "embedded_text")

ib_library(
    name = "html",
    srcs = [
        "charts.cc",
        "charts.h",
        "drawing.cc",
        "drawing.h",
        "embedded.h",
        "fabric_section.cc",
        "fabric_section.h",
        "figures.cc",
        "figures.h",
        "findings.cc",
        "findings.h",
        "labels.cc",
        "labels.h",
        "page.cc",
        "provenance.cc",
        "provenance.h",
        "trends.cc",
        "trends.h",
        ":script_text",
        ":style_text",
    ],
    hdrs = ["page.h"],
    visibility = [
        "//hw_tests:__subpackages__",
        "//verify:__subpackages__",
    ],
    deps = [
        ":fabric_data",
        ":fabric_view",
        "//third_party:absl",
        "//third_party:nettle",
        "//verify/perf:samples",
        "//verify/report:markup",
        "//verify/report:terminal",
        "//verify/report/reference",
        "//verify/routing/survey",
    ],
)

ib_library(
    name = "fabric_view",
    srcs = [
        "label_text.cc",
        "layout.cc",
        "link_heat.cc",
        "placed_findings.cc",
    ],
    hdrs = [
        "fabric_view.h",
        "geometry.h",
        "label_text.h",
        "layout.h",
        "link_heat.h",
        "placed_findings.h",
    ],
    deps = [
        "//verify/forwarding/pods",
        "//verify/report",
    ],
)

ib_library(
    name = "fabric_data",
    srcs = [
        "fabric_data.cc",
        "packed_tables.cc",
        "packed_tables.h",
    ],
    hdrs = ["fabric_data.h"],
    # The JSON library is slow to optimise.
    copts = ["-O1"],
    deps = [
        ":fabric_view",
        "//third_party:absl",
        "//third_party:isal",
        "//third_party:json",
        "//third_party:tbb",
    ],
)

embedded_text(
    name = "style_text",
    # do not sort
    srcs = [
        "style.css",
        "fabric.css",
    ],
    constant = "kStyleSheet",
)

embedded_text(
    name = "script_text",
    # Each uses those before it.
    # do not sort
    srcs = [
        "script/elements.js",
        "script/fabric.js",
        "script/routes.js",
        "script/view.js",
        "script/labels.js",
        "script/search.js",
        "script/panel.js",
        "script/explorer.js",
    ],
    constant = "kScript",
)

ib_test(
    name = "html_test",
    srcs = ["html_test.cc"],
    deps = [
        ":fabric_view",
        ":html",
        "//src/fabric/generate",
    ],
)

ib_test(
    name = "browser_test",
    srcs = ["browser_test.cc"],
    data = ["browser_test.js"],
    deps = [
        ":html",
        "//src/fabric/generate",
        "//src/process",
        "//verify/cli:scratch",
    ],
)
