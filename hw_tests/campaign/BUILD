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
    deps = [
        "//hw_tests/subnet:spare",
        "//src/fabric/generate",
        "//src/formats/write:ibnetdiscover",
        "//third_party:rapidcheck",
    ],
)

hil_suite(
    name = "campaign",
    srcs = [
        "campaign.cc",
        "case.cc",
        "case.h",
        "replay.cc",
        "saved_cases.cc",
        "saved_cases.h",
    ],
    rig = "//hw_tests/rigs/sim",
    tags = ["nightly"],
    deps = [
        ":search",
        "//hw_tests/rigs/sim",
        "//hw_tests/subnet:subnet_suite",
        "//src/formats/topology",
        "//src/formats/write:ibnetdiscover",
    ],
)
