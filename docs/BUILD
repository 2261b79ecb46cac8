package(default_visibility = ["//:project"])

exports_files(["requirements.md"])

filegroup(
    name = "docs",
    srcs = glob([
        "*.md",
        "images/*",
    ]),
)
