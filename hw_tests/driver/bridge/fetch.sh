#!/usr/bin/env bash
# Unpacks the InfiniBand drivers of Debian's kernel source in FOLDER/source, and the
# matching headers in FOLDER/headers. Nothing is installed, and no root is needed.
#
# usage: fetch.sh SERIES FOLDER    SERIES is 6.1 or 6.12
set -euo pipefail
series=$1
folder=$2
[[ ! -e $folder/headers ]] || exit 0

mkdir -p "$(dirname "$folder")"
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p lists/partial tree/source

# The system's package lists may name a kernel that the archive has since dropped.
apt=(-qq -o "Dir::State::lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
apt-get "${apt[@]}" update || echo "some of apt's sources did not answer" >&2
needs() { apt-cache "${apt[@]}" depends "${@:2}" 2>/dev/null | sed -n "s/.*Depends: \($1\)$/\1/p" | sed -n 1p; }
headers=$(needs "linux-headers-${series//./\\.}\..*" linux-headers-amd64 "linux-headers-$series-amd64") || true
[[ $headers ]] || {
  echo "apt offers no headers of Linux $series for amd64" >&2
  exit 1
}
common=$(needs 'linux-headers-.*-common' "$headers")
apt-get "${apt[@]}" download "$headers" "$common" "$(needs 'linux-kbuild-.*' "$headers")" \
  "linux-source-$series"

for package in linux-headers-*.deb linux-kbuild-*.deb; do dpkg-deb --extract "$package" tree; done
dpkg-deb --fsys-tarfile linux-source-*.deb | tar -xO "./usr/src/linux-source-$series.tar.xz" |
  xz --decompress --threads=0 | tar -x -C tree/source --strip-components=1 \
  "linux-source-$series"/{Makefile,drivers/infiniband,include/rdma}

# The package's Makefile expects to have been installed.
echo "include \$(dir \$(lastword \$(MAKEFILE_LIST)))../$common/Makefile" >"tree/usr/src/$headers/Makefile"
ln -s "usr/src/$headers" tree/headers
mv -T tree "$folder" || [[ -e $folder/headers ]]
