load("//ci:rules.bzl", "ib_binary", "ib_library", "ib_test")
load(":guest.bzl", "GUEST_ENVIRONMENT")

package(default_visibility = ["//:project"])

ib_library(
    name = "vm",
    testonly = True,
    srcs = ["vm_rig.cc"],
    deps = [
        ":guest",
        "//hw_tests/rigs/kernel_log:watch",
    ],
    alwayslink = True,
)

ib_library(
    name = "guest",
    testonly = True,
    srcs = [
        "boot_files.cc",
        "guest.cc",
        "init.cc",
    ],
    hdrs = [
        "boot_files.h",
        "guest.h",
    ],
    deps = [
        "//hw_tests/rigs:rig",
        "//hw_tests/rigs/cache",
        "//src/formats/input:output_file",
    ],
)

# Built in, so that ibverify-hil stays one file.
genrule(
    name = "embed_init",
    srcs = ["init.sh"],
    outs = ["init.cc"],
    cmd = """{
      printf 'namespace ibverify { extern const char kGuestInit[] = R"INIT('
      cat $<
      echo ')INIT"; }'
    } >$@""",
)

ib_test(
    name = "guest_test",
    size = "large",
    srcs = ["guest_test.cc"],
    env_inherit = GUEST_ENVIRONMENT,
    deps = [
        ":guest",
        "//hw_tests/rigs/kernel_log:reports",
    ],
)

ib_binary(
    name = "in_guest",
    testonly = True,
    srcs = ["in_guest.cc"],
    deps = [
        ":guest",
        "//hw_tests/rigs/kernel_log:reports",
    ],
)
