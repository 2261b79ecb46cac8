workspace(name = "ibverify")

# Bazel's built-in workspace suffix would download these three. Local stand-ins
# keep the build offline, as air-gapped labs need.
local_repository(
    name = "rules_cc",
    path = "third_party/stand_ins/rules_cc",
)

local_repository(
    name = "bazel_skylib",
    path = "third_party/stand_ins/bazel_skylib",
)

local_repository(
    name = "rules_python",
    path = "third_party/stand_ins/rules_python",
)
