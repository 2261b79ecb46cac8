alias(
    name = "cli",
    actual = "//verify/cli:ibverify",
    visibility = ["//visibility:public"],
)

# Checkers are left out on purpose: they must never call what they judge.
package_group(
    name = "reference_users",
    packages = [
        "//ci/benchmarks/...",
        "//hw_tests/...",
        "//property_tests/...",
        "//src/...",
        "//verify/cli/...",
    ],
)

# Internals that any part of ibverify may use, and other workspaces may not.
package_group(
    name = "project",
    packages = ["//..."],
)
