#!/usr/bin/env bash
# Input without end meets a limit of docs/check.md, within 2 GB of memory and a minute of CPU.
#
# usage: limits_test.sh IBVERIFY
set -uo pipefail
ibverify=$1
status=0

# refused MESSAGE takes the input on stdin.
refused() {
  local said
  said=$(ulimit -d 2000000 -t 60 && "$ibverify" check - 2>&1)
  [[ $? == 2 && $said == *"$1"* ]] || { echo "expected '$1', but got: $said" && status=1; }
}

heading='dump_ucast_routes: Switch 0x1'
refused 'stdin:2: the line is over 65536 bytes' < <(echo "$heading" && tr '\0' x </dev/zero)
refused 'not a format that ibverify reads' < <(yes "$(printf 'chatter %.0s' {1..100})")
refused 'not a format that ibverify reads' </dev/zero
refused 'over 16384 tables' < <(yes "$heading"$'\n0xBFFF : 001 : 01 : yes')
refused 'over 4000000 ports' < <(yes "SW 1 1 0x1 4x QDR 'a'")
refused 'over 4000000 ports' < <(awk 'BEGIN { for (;;) printf "SW 1 254 0x%x 4x QDR \047a\047\n", ++n }')
refused 'most paths are missing' < <(awk 'BEGIN { for (;;) printf "0x%016x 49151 0\n", ++n }')
refused 'over 250000 runs' < <(yes '65536 5000 0.00 97.12 0.185242')
refused 'over 1 GiB of sminfo' < <(
  yes "sminfo: sm lid 1 sm guid 0x1, activity count $(printf '0%.0s' {1..2000}) priority 0 state 3 X"
)
exit $status
