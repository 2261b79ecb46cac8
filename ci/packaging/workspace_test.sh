#!/usr/bin/env bash
# Uses ibverify from another workspace, through a git URL. It builds the checkout's HEAD afresh.
set -euo pipefail
# shellcheck source=ci/packaging/expect.sh
source ci/packaging/expect.sh
checkout=$(git -C "$(dirname "$(readlink -f ci/packaging/expect.sh)")" rev-parse --show-toplevel)
mkdir "$TEST_TMPDIR/site" && cd "$TEST_TMPDIR/site"

cp -R "$checkout"/examples/{healthy,credit-loop,own-engine/.} "$checkout/.bazelversion" .
sed -i -e "s,file:///srv/git/ibverify,file://$checkout," \
  -e "s,branch = \"main\",commit = \"$(git -C "$checkout" rev-parse HEAD)\"," WORKSPACE
cat >>BUILD <<'END'
load("@ibverify//:defs.bzl", "ibverify_test")

cc_library(name = "prying", deps = ["@ibverify//verify/routing"])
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
expect 1 'is not visible' bazel build //:prying
expect 0 'completed successfully' bazel build --nobuild '@ibverify//:all'

expect 3 'route.credit-loop-free: [0-9]+ credit loop' \
  check --test_env=RC_PARAMS=seed=1 //:minhop_test
expect 0 'Falsifiable after [0-9]+ tests? and [0-9]+ shrink' cat bazel-testlogs/minhop_test/test.log
