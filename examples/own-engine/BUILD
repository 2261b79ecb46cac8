cc_test(
    name = "minhop_test",
    srcs = ["minhop_test.cc"],
    copts = ["-std=c++20"],
    linkopts = ["-lgtest_main"],
    deps = [
        "@ibverify//:generators",
        "@ibverify//:matchers",
    ],
)
