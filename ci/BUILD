exports_files([
    "nightly",
    "rules.bzl",
])
