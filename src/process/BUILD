load("//ci:rules.bzl", "ib_library", "ib_test")

ib_library(
    name = "process",
    srcs = [
        "process.cc",
        "wait.cc",
    ],
    hdrs = [
        "process.h",
        "wait.h",
    ],
    # Boost.Process takes far longer to optimise than to run.
    copts = ["-O0"],
    visibility = [
        "//:reference_users",
        "//verify:__subpackages__",
    ],
    deps = [
        "//src/formats/write:shell_quoted",
        "//third_party:boost_process",
        "//third_party:fmt",
    ],
)

ib_test(
    name = "process_test",
    srcs = ["process_test.cc"],
    deps = [":process"],
)
