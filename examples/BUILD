package(default_visibility = ["//:project"])

filegroup(
    name = "examples",
    srcs = glob(
        ["**"],
        exclude = ["BUILD"],
    ),
)

filegroup(
    name = "healthy",
    srcs = glob(["healthy/*"]),
)

filegroup(
    name = "credit-loop",
    srcs = glob(["credit-loop/*"]),
)
