#!/usr/bin/env bash
# Unpacks each package away from the checkout, and uses what is in it.
set -euo pipefail
# shellcheck source=ci/packaging/expect.sh
source ci/packaging/expect.sh
ci/packaging/assemble.sh "$TEST_TMPDIR"
cd "$TEST_TMPDIR"

expect 0 'libarchive' dpkg-deb --field ibverify_*.deb Depends
dpkg-deb --extract ibverify_*.deb deb
mkdir tarball && tar -C tarball --strip-components=1 -xzf ibverify-*.tar.gz
expect 0 'libarchive.*/tarball/' ldd tarball/bin/ibverify
expect 0 'liblzma.*/tarball/' ldd tarball/bin/ibverify
expect 0 'libtbb.*/tarball/' ldd tarball/lib/libibverify_router.so
expect 0 ' osm_event_plugin$' nm --dynamic --defined-only deb/usr/lib/libibverify_router.so

for prefix in deb/usr tarball; do
  expect 0 '^format = ' cat "$prefix/share/ibverify/opensm-baseline.toml"
  examples=$prefix/share/doc/ibverify/examples
  expect 0 '^PASS' "$prefix/bin/ibverify" check "$examples/healthy"
  expect 1 '^FAIL +route.credit-loop-free' "$prefix/bin/ibverify" check "$examples/credit-loop"
  expect 0 'sim' "$prefix/bin/ibverify-hil" --help
done

# The driver rig needs nothing from the checkout, and brings no kernel code of its own.
expect 0 'PASSED.* 3 tests' env -u XML_OUTPUT_FILE -u GTEST_OUTPUT -u TEST_PREMATURE_EXIT_FILE \
  tarball/bin/ibverify-hil --rig driver --cases 50 --gtest_filter='Driver.*' \
  --baseline deb/usr/share/ibverify/linux-baseline.toml
[[ -z $(find deb tarball -name '*.[cho]' -o -name '*.ko') ]] || fail "a package holds C source or objects"

page=deb/usr/share/man/man1/ibverify.1.gz
expect 0 '--write-baseline FILE' man -l "$page"
[[ -z $(man --warnings -l "$page" 2>&1 >/dev/null) ]] || fail "the man page draws warnings"

# shellcheck source=/dev/null
source deb/usr/share/bash-completion/completions/ibverify
completions() {
  COMP_WORDS=(ibverify "$@") COMP_CWORD=$#
  _ibverify
  echo "${COMPREPLY[*]}"
}
expect 0 '^check$' completions ch
expect 0 '^--baseline$' completions check --base
expect 0 '^route.reachable$' completions check --only route.rea
expect 0 '^sim vm driver lab$' completions report --rig ''
expect 0 '^$' completions check some/fi
