load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "html",
    srcs = [
        "charts.cc",
        "charts.h",
        "drawing.cc",
        "drawing.h",
        "findings.cc",
        "findings.h",
        "layout.cc",
        "page.cc",
        "provenance.cc",
        "provenance.h",
        "requirements.cc",
        "trends.cc",
        "trends.h",
    ],
    hdrs = [
        "layout.h",
        "page.h",
        "requirements.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":embedded",
        "//third_party/cmark",
        "//verify/perf:samples",
        "//verify/report:markup",
        "//verify/report:terminal",
    ],
)

ib_library(
    name = "embedded",
    srcs = ["embedded.cc"],
    hdrs = ["embedded.h"],
)

genrule(
    name = "embed",
    srcs = [
        "style.css",
        "//docs:requirements.md",
    ],
    outs = ["embedded.cc"],
    cmd = """
        embed() { printf 'const std::string_view ibverify::%s = R"file(%s\\n)file";\\n' "$$1" "$$(cat "$$2")"; }
        {
          echo '#include "verify/report/html/embedded.h"'
          embed kStyleSheet $(location style.css)
          embed kRequirementsMarkdown $(location //docs:requirements.md)
        } >$@
    """,
)

ib_test(
    name = "html_test",
    srcs = ["html_test.cc"],
    data = [
        "//docs:requirements.md",
        "//examples:healthy",
    ],
    deps = [
        ":html",
        "//hw_tests/process",
        "//src/fabric/generate",
        "//verify/cli:testing",
    ],
)
