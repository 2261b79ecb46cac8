load("//:defs.bzl", "ibverify_test")

exports_files(
    ["expect.sh"],
    visibility = ["//hw_tests/driver:__pkg__"],
)

PACKAGED = [
    "//docs",
    "//examples",
    "//hw_tests:ibverify-hil",
    "//hw_tests/driver:linux-baseline.toml",
    "//hw_tests/subnet:opensm-baseline.toml",
    "//src/routing/opensm:libibverify_router.so",
    "//verify/cli:ibverify",
    "//verify/cli/manual",
]

sh_binary(
    name = "assemble",
    testonly = True,
    srcs = ["assemble.sh"],
    data = PACKAGED,
)

sh_test(
    name = "packages_test",
    srcs = ["packages_test.sh"],
    data = PACKAGED + [
        "assemble.sh",
        "expect.sh",
    ],
    env_inherit = [
        "HOME",
        "XDG_CACHE_HOME",
    ],
    tags = ["nosan"],
)

sh_test(
    name = "nightly_test",
    srcs = ["nightly_test.sh"],
    data = [
        "expect.sh",
        "//ci:nightly",
        "//examples",
        "//verify/cli:ibverify",
    ],
)

sh_test(
    name = "workspace_test",
    timeout = "eternal",
    srcs = ["workspace_test.sh"],
    data = ["expect.sh"],
    env_inherit = [
        "HOME",
        "PATH",
        "XDG_CACHE_HOME",
    ],
    tags = [
        "external",
        "local",
        "manual",
        "nightly",
    ],
)

ibverify_test(
    name = "macro_test",
    evidence = ["//examples:healthy"],
    only = ["route.*"],
    rig = "sim",
)
