#!/usr/bin/env bash
# Runs ci/nightly on an example: green, red once a fault is planted, and through a crash.
set -euo pipefail
# shellcheck source=ci/packaging/expect.sh
source ci/packaging/expect.sh
state=$TEST_TMPDIR/state
fabric=$TEST_TMPDIR/fabric
export IBVERIFY=$PWD/verify/cli/ibverify
nightly() { ci/nightly --state "$state" --evidence "$fabric" evidence; }
restore() {
  rm -rf "$fabric" && mkdir "$fabric"
  cp -L --no-preserve=mode examples/healthy/{opensm-subnet.lst,opensm.fdbs} "$fabric"
}

restore
expect 0 '^PASS' nightly

# The first switch loses its route to the host on its port 1.
sed -i -E '0,/ : 001 +: 01 /s/ : 001 +: 01 .*/ : UNREACHABLE/' "$fabric/opensm.fdbs"
expect 1 'has no entry for lid' nightly
expect 0 '^route.reachable$' jq -r '.results[] | select(.status == "fail") | .id' "$state/latest/results.json"
expect 0 'class="mark fail"' cat "$state/latest/report.html"

restore
rm "$fabric/opensm.fdbs"
expect 1 'used to be checked' nightly

# A stand-in that kills the night's script in the middle of a stage.
restore
cat >"$TEST_TMPDIR/crash" <<END
#!/bin/sh
[ "\$1" != check ] || kill -KILL \$(cat "$state/lock")
exit 2
END
chmod +x "$TEST_TMPDIR/crash"
if IBVERIFY=$TEST_TMPDIR/crash nightly; then fail "the night outlived its crash"; fi

expect 0 '^PASS' nightly
expect 0 '^pass fail fail fail pass$' jq -sr 'map(.verdict) | join(" ")' "$state"/history/*.json
expect 0 'did not finish' cat "$state"/history/*.json
expect 0 '5 runs since' cat "$state/latest/report.html"
expect 2 'no stage is called' ci/nightly --state "$state" evidnece
