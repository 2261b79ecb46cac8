#!/usr/bin/env bash
# Makes the .deb and the tarball from what Bazel built. Runs in its runfiles.
#
# usage: assemble.sh DIR
set -euo pipefail
umask 022
output=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
version=$(verify/cli/ibverify --version | cut -d' ' -f2)
maintainer=${IBVERIFY_MAINTAINER:-The ibverify maintainers <ibverify@localhost>}

install_under() {
  local prefix=$1 doc=$1/share/doc/ibverify
  install -D -s -t "$prefix/bin" verify/cli/ibverify hw_tests/ibverify-hil
  install -D -s -m 644 -t "$prefix/lib" src/routing/opensm/libibverify_router.so
  install -D -m 644 -t "$prefix/share/ibverify" hw_tests/*/*-baseline.toml
  mkdir -p "$prefix/share/man/man1" "$prefix/share/bash-completion/completions" "$doc"
  verify/cli/manual/manual man | gzip -9n >"$prefix/share/man/man1/ibverify.1.gz"
  verify/cli/manual/manual bash >"$prefix/share/bash-completion/completions/ibverify"
  cp -RL --no-preserve=mode docs/. examples "$doc"
}

make_deb() {
  local root=$work/deb architecture depends
  architecture=$(dpkg --print-architecture)
  install_under "$root/usr"
  # dpkg-shlibdeps insists on a source package, however empty.
  mkdir "$work/debian" "$root/DEBIAN" && touch "$work/debian/control"
  # OpenSM itself provides the plug-in's other symbols.
  depends=$(cd "$work" && dpkg-shlibdeps --warnings=0 -O "$root"/usr/bin/* "$root"/usr/lib/*.so)
  (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"
  cat >"$root/DEBIAN/control" <<END
Package: ibverify
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Suggests: binutils, gcc-12, ibsim-utils, infiniband-diags, make, opensm, perftest, xz-utils
Section: net
Priority: optional
Description: conformance harness for InfiniBand and RDMA
 Holds subnet manager dumps, captures and perftest results against
 requirements, and names the cause of each failure.
END
  dpkg-deb --root-owner-group -Zgzip --build "$root" "$output/ibverify_${version}_$architecture.deb"
}

# The host's own C library and rdma-core must be used, as they match its kernel and drivers.
bundle_libraries() {
  local prefix=$1 library package
  mkdir -p "$prefix/lib/ibverify" "$prefix/share/doc/ibverify/licences"
  ldd "$prefix"/bin/* "$prefix"/lib/*.so |
    awk '$2 == "=>" && $1 !~ /^lib(c|m|ibverbs|rdmacm|nl-.*)\.so/ { print $3 }' |
    sort -u | while read -r library; do
    cp -L "$library" "$prefix/lib/ibverify"
    package=$(dpkg-query -S "*/${library##*/}" | sed -n '1s/:.*//p')
    cp -L "/usr/share/doc/$package/copyright" "$prefix/share/doc/ibverify/licences/$package"
  done
  # RPATH, unlike RUNPATH, also serves the libraries' own libraries.
  patchelf --force-rpath --set-rpath "\$ORIGIN/../lib/ibverify" "$prefix"/bin/* "$prefix"/lib/*.so
}

make_tarball() {
  local name
  name=ibverify-$version-linux-$(uname -m)
  install_under "$work/$name"
  bundle_libraries "$work/$name"
  tar -C "$work" --sort=name --owner=0 --group=0 -czf "$output/$name.tar.gz" "$name"
  echo "wrote $output/$name.tar.gz"
}

make_deb
make_tarball
