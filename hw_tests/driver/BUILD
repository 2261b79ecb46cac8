load("//ci:rules.bzl", "ib_library")
load("//hw_tests/rigs:suite.bzl", "hil_suite")
load("//hw_tests/rigs/vm:guest.bzl", "GUEST_ENVIRONMENT")

ib_library(
    name = "search",
    testonly = True,
    srcs = [
        "case.cc",
        "search.cc",
    ],
    hdrs = [
        "case.h",
        "search.h",
    ],
    visibility = [":__subpackages__"],
    deps = [
        "//hw_tests/driver/kernel",
        "//src/draw",
        "//verify/evidence",
    ],
)

ib_library(
    name = "rig",
    testonly = True,
    srcs = [
        "driver_rig.cc",
        "linux_baseline.cc",
    ],
    hdrs = ["driver_rig.h"],
    deps = [
        ":search",
        "//hw_tests/rigs:rig",
        "//verify/gate:baseline_file",
    ],
    alwayslink = True,
)

hil_suite(
    name = "driver",
    srcs = ["driver_suite.cc"],
    args = ["--cases=2000"],
    env_inherit = GUEST_ENVIRONMENT,
    rig = ":rig",
    tags = ["nosan"],
    deps = [
        ":rig",
        "//hw_tests/driver/hfi1",
        "//hw_tests/driver/ipoib",
        "//hw_tests/publish",
        "//verify/gate",
    ],
)

exports_files(
    ["linux-baseline.toml"],
    visibility = ["//ci/packaging:__pkg__"],
)

genrule(
    name = "embed_baseline",
    srcs = ["linux-baseline.toml"],
    outs = ["linux_baseline.cc"],
    cmd = """{
      printf 'namespace ibverify::driver { extern const char kLinuxBaseline[] = R"TOML('
      cat $<
      echo ')TOML"; }'
    } >$@""",
)
