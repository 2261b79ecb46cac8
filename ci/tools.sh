# shellcheck shell=bash
# Where Bazel and buildifier are. Sourced by the scripts that need them.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
bazel_version=$(<"$root/.bazelversion")
tools=${XDG_CACHE_HOME:-$HOME/.cache}/ibverify/bazel-$bazel_version-tools

find_bazel() {
  command -v "$tools/bazel/bin/bazel" || command -v bazelisk ||
    { [[ $(cd "$root" && bazel --version 2>/dev/null) == "bazel $bazel_version"* ]] &&
      command -v bazel; }
}

find_buildifier() { command -v "$tools/buildifier/bin/buildifier" || command -v buildifier; }
