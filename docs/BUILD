package(default_visibility = ["//visibility:public"])

exports_files(["requirements.md"])

filegroup(
    name = "docs",
    srcs = glob([
        "*.md",
        "images/*",
    ]),
)
