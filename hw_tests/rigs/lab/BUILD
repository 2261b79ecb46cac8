load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//hw_tests:__subpackages__"])

ib_library(
    name = "lab",
    testonly = True,
    srcs = [
        "lab_rig.cc",
        "lab_subnet.cc",
        "lab_subnet.h",
        "slurm.cc",
        "ssh.cc",
    ],
    hdrs = [
        "lab_rig.h",
        "launcher.h",
    ],
    deps = [
        ":lab_file",
        ":remote_job",
    ],
    alwayslink = True,
)

ib_library(
    name = "lab_file",
    testonly = True,
    srcs = [
        "lab.cc",
        "node_list.cc",
        "node_list.h",
        "section.cc",
        "section.h",
    ],
    hdrs = ["lab.h"],
    visibility = [
        "//hw_tests:__subpackages__",
        "//property_tests/fuzz:__pkg__",
    ],
    deps = [
        "//hw_tests/rigs:subnet",
        "//src/formats/toml",
    ],
)

ib_test(
    name = "lab_test",
    srcs = ["lab_test.cc"],
    data = ["//examples"],
    deps = [":lab_file"],
)

ib_library(
    name = "remote_job",
    testonly = True,
    srcs = [
        "remote_job.cc",
        "supervise.cc",
    ],
    hdrs = ["remote_job.h"],
    deps = [
        "//src/formats/input",
        "//src/process",
    ],
)

# Without the comments: bash reads a script from a pipe a byte at a time.
genrule(
    name = "embed_supervise",
    srcs = ["supervise.sh"],
    outs = ["supervise.cc"],
    cmd = """{
      printf 'namespace ibverify { extern const char kSupervise[] = R"SH('
      grep -v '^ *#' $<
      echo ')SH"; }'
    } >$@""",
)
