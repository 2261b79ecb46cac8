package(default_visibility = ["//visibility:public"])

filegroup(
    name = "healthy_dumps",
    srcs = glob(["healthy/*"]),
)

filegroup(
    name = "credit_loop_dumps",
    srcs = glob(["credit-loop/*"]),
)
