#!/usr/bin/env bash
# Gates another workspace through a git URL. It builds ibverify afresh, from the checkout's HEAD.
set -euo pipefail
# shellcheck source=ci/packaging/expect.sh
source ci/packaging/expect.sh
checkout=$(git -C "$(dirname "$(readlink -f ci/packaging/expect.sh)")" rev-parse --show-toplevel)
mkdir "$TEST_TMPDIR/site" && cd "$TEST_TMPDIR/site"

cp -R "$checkout/examples/healthy" "$checkout/examples/credit-loop" "$checkout/.bazelversion" .
echo 'common --noenable_bzlmod' >.bazelrc
cat >WORKSPACE <<END
load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")

git_repository(
    name = "ibverify",
    remote = "file://$checkout",
    commit = "$(git -C "$checkout" rev-parse HEAD)",
)

load("@ibverify//:defs.bzl", "ibverify_offline")

ibverify_offline()
END
cat >BUILD <<'END'
load("@ibverify//:defs.bzl", "ibverify_test")

ibverify_test(name = "healthy_test", evidence = glob(["healthy/*"]))
ibverify_test(name = "loop_test", evidence = glob(["credit-loop/*"]))
ibverify_test(name = "waived_test", evidence = glob(["credit-loop/*"]), baseline = "known.toml")
END

bazel() { "$checkout/ci/bazel" --output_base="$TEST_TMPDIR/output" "$@"; }
trap 'bazel shutdown' EXIT
check() { bazel test --experimental_repository_disable_download --test_output=all "$@"; }
expect 0 '^PASS' check //:healthy_test
expect 3 '^FAIL +route.credit-loop-free' check //:loop_test
expect 0 'accepting' bazel run @ibverify//:cli -- check "$PWD/credit-loop" --write-baseline "$PWD/known.toml"
expect 0 'waived' check //:waived_test
