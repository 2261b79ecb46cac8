# All that another workspace may depend on. See docs/library.md.
[
    alias(
        name = name,
        testonly = name in ("generators", "matchers"),
        actual = actual,
        visibility = ["//visibility:public"],
    )
    for name, actual in {
        "check": "//verify:check",
        "cli": "//verify/cli:ibverify",
        "fabric": "//src/fabric",
        "generators": "//verify/generators",
        "group_registry": "//src/multicast:group_registry",
        "ipoib": "//src/ipoib",
        "matchers": "//verify/matchers",
        "multicast": "//src/multicast",
        "router": "//src/routing",
        "send_engine": "//src/transport:send_engine",
    }.items()
]

# Checkers are left out on purpose: they must never call what they judge.
package_group(
    name = "reference_users",
    packages = [
        "//",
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
