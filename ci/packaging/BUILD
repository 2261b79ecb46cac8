load("//:defs.bzl", "ibverify_test")

PACKAGED = [
    "//docs",
    "//examples",
    "//hw_tests:ibverify-hil",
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
