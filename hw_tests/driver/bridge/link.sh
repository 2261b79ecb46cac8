#!/bin/sh
# Links the objects. Each symbol that has no stand-in gets a megabyte of unmapped
# addresses to itself, so that a fault there names it.
#
# usage: link.sh IMAGE OBJECT...
set -eu
image=$1
shift
ld -r --allow-multiple-definition -o "$image.whole" "$@"
nm --undefined-only --format=just-symbols "$image.whole" >"$image.missing"
address=$((0x50000000))
while read -r symbol; do
  printf '"%s" = %#x;\n' "$symbol" $address
  address=$((address + 0x100000))
done <"$image.missing" >"$image.ld"
ld -static -z noexecstack -Ttext-segment=0x4f000000 --entry=ibverify_bridge -o "$image" \
  "$image.whole" "$image.ld"
