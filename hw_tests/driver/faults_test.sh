#!/usr/bin/env bash
# Puts faults into a copy of Debian's drivers/infiniband, and expects the driver rig to name each.
#
# usage: faults_test.sh PROGRAM SERIES SEEDS    historic faults must be caught on every seed
set -euo pipefail
# shellcheck source=ci/packaging/expect.sh
source ci/packaging/expect.sh
unset XML_OUTPUT_FILE GTEST_OUTPUT TEST_PREMATURE_EXIT_FILE
program=$1 series=$2 seeds=$3
debian=${XDG_CACHE_HOME:-$HOME/.cache}/ibverify/linux-$series
export XDG_CACHE_HOME=$TEST_TMPDIR/cache
mkdir -p "$XDG_CACHE_HOME/ibverify"
[[ ! -e $debian ]] || ln -s "$debian" "$XDG_CACHE_HOME/ibverify"
expect 0 'waived 9b-path-bits-unmasked' "$program" --linux "$series" --cases 300

original=$XDG_CACHE_HOME/ibverify/linux-$series/source/drivers/infiniband
tree="$TEST_TMPDIR/a tree"
mkdir -p "$tree/drivers"
cp -R "$original" "$tree/drivers"
judge() { "$program" --linux "$tree" --cases 300 "$@"; }

# edit FILE SED_SCRIPT undoes the previous edit, with the file's old time, and makes this one.
edited=hw/hfi1/ruc.c
edit() {
  cp -p "$original/$edited" "$tree/drivers/infiniband/$edited"
  edited=$1
  sed -i "$2" "$tree/drivers/infiniband/$1"
  ! cmp -s "$original/$1" "$tree/drivers/infiniband/$1" || fail "$2 changes nothing in $1"
}

# historic TEST PATTERN FILE SED_SCRIPT
historic() {
  edit "$3" "$4"
  for ((seed = 1; seed <= seeds; seed++)); do
    RC_PARAMS="seed=$seed noshrink=$((seed > 1))" expect 1 "$2" judge --gtest_filter="Driver.$1"
  done
}

historic IpoibReceive 'same-receives: passive_ids|same-receives: the list of QPs reaped' \
  ulp/ipoib/ipoib_cm.c 's/!(wr_id & IPOIB_CM_RX_UPDATE_MASK)/!&/'
historic Headers '9B, Send Middle: BTH.BECN is 0x. in Linux and 0x. in the reference' \
  hw/hfi1/ruc.c '/IB_BECN_SHIFT/{n;d}'
historic Headers '16B, Send Middle: 16B.BECN is' hw/hfi1/ruc.c '/becn = true/{n;d}'
historic Headers '16B.SLID\[19:0\] is' hw/hfi1/ruc.c 's/((1 << ppd->lmc) - 1)/0xff/'
historic SendEngine 'same-turns: the (number of packets|list of packets)' \
  hw/hfi1/ruc.c 's/time_after(jiffies, ps->timeout)/0/'

# TID RDMA is judged, and a stand-in for random numbers does not hide a fault.
edit hw/hfi1/rc.c 's/hfi1_tid_rdma_wqe_interlock(qp, wqe)/0/'
RC_PARAMS=noshrink=1 expect 1 'tid-requests: .* could overtake' judge --gtest_filter=Driver.SendEngine
edit ulp/ipoib/ipoib_cm.c 's/get_random_u32() & 0xffffff/get_random_u32()/'
RC_PARAMS=noshrink=1 expect 1 'more than 24 bits' judge --gtest_filter=Driver.IpoibReceive

# Code that would stop a kernel fails a case, and says where.
in_grh() { edit hw/hfi1/ruc.c "s/hdr->next_hdr = /$1; &/"; }
headers() { judge --gtest_filter=Driver.Headers "$@"; }
in_grh '*(volatile int *)8 = 0'
expect 1 'oops: .* in hfi1_make_grh \(ruc.c:[0-9]+\)' headers
in_grh 'WARN_ON(hwords)'
expect 1 'WARNING or BUG in hfi1_make_grh' headers
in_grh 'while (READ_ONCE(hwords)) {}'
RC_PARAMS=noshrink=1 expect 1 'an endless loop in hfi1_make_grh' headers
in_grh 'dump_stack()'
expect 1 'hfi1_make_grh .* uses dump_stack, which has no stand-in' headers
in_grh 'no_such_function()'
expect 2 'a tree/drivers/infiniband/hw/hfi1/ruc.c:[0-9]+:[0-9]+: error' headers

# A known fault that is mended is no longer reported; one that is not waived fails.
edit hw/hfi1/ruc.c 's/#define BTH2_OFFSET .*/#define BTH2_OFFSET (2 * priv->hdr_type + offsetof(struct hfi1_sdma_header, \\/'
expect 0 'apart from 1 known fault$' headers --strict --keep "$TEST_TMPDIR/kept"
expect 0 'hfi1_make_ruc_header|hfi1_send_rc_ack' cat "$TEST_TMPDIR/kept/driver.headers.9b-path-bits-unmasked.txt"
printf 'format = 1\n[end]\n' >"$TEST_TMPDIR/none.toml"
expect 1 '^9b-path-bits-unmasked: 9B' headers --baseline "$TEST_TMPDIR/none.toml"

expect 2 'has no folder drivers/infiniband' "$program" --linux "$TEST_TMPDIR"
expect 2 'is not configured' judge --linux-headers "$tree"
expect 2 'at least 1' "$program" --cases 0
