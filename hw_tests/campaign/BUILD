load("//ci:rules.bzl", "ib_library")
load("//hw_tests/rigs:suite.bzl", "hil_suite")

genrule(
    name = "saved_cases",
    srcs = glob(["cases/*.topo"]),
    outs = ["saved_cases.cc"],
    cmd = """{
      echo '#include "hw_tests/campaign/saved_cases.h"'
      echo 'const std::map<std::string, std::string_view> ibverify::kSavedCases{'
      for file in $(SRCS); do
        printf '{"%s", R"case(%s\\n)case"},\\n' "$$(basename $$file .topo)" "$$(cat $$file)"
      done
      echo '};'
    } >$@""",
)

ib_library(
    name = "search",
    testonly = True,
    srcs = ["search.cc"],
    hdrs = ["search.h"],
    visibility = ["//hw_tests/scenarios:__pkg__"],
    deps = [
        "//hw_tests/subnet:spare",
        "//src/fabric/generate",
        "//src/formats/write:ibnetdiscover",
        "//third_party:rapidcheck",
    ],
)

ib_library(
    name = "case",
    testonly = True,
    srcs = ["case.cc"],
    hdrs = ["case.h"],
    visibility = ["//hw_tests/scenarios:__pkg__"],
    deps = [
        "//hw_tests/rigs:subnet",
        "//src/formats/topology",
        "//src/formats/write:ibnetdiscover",
    ],
)

hil_suite(
    name = "campaign",
    srcs = [
        "campaign.cc",
        "saved_cases.cc",
        "saved_cases.h",
    ],
    rig = "//hw_tests/rigs/sim",
    tags = ["nightly"],
    deps = [
        ":case",
        ":search",
        "//hw_tests/scenarios:replay",
        "//hw_tests/subnet:subnet_suite",
    ],
)
