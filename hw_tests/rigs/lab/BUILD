load("//ci:rules.bzl", "ib_library", "ib_test")

package(default_visibility = ["//hw_tests:__subpackages__"])

ib_library(
    name = "lab",
    testonly = True,
    srcs = [
        "lab_rig.cc",
        "lab_subnet.cc",
        "lab_subnet.h",
        "machine_logs.cc",
        "slurm.cc",
        "ssh.cc",
    ],
    hdrs = [
        "lab_rig.h",
        "launcher.h",
        "machine_logs.h",
    ],
    deps = [
        ":remote_job",
        "//hw_tests/rigs:subnet",
        "//hw_tests/rigs/kernel_log:watch",
        "//src/formats/lab",
    ],
    alwayslink = True,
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

ib_test(
    name = "machine_logs_test",
    srcs = ["machine_logs_test.cc"],
    deps = [":lab"],
)
