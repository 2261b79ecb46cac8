#!/usr/bin/env bash
# Fuzzes each parser that has samples in seeds/, from the repository's root.
#
# usage: fuzz.sh FUZZER LIBFUZZER_LIMIT [PARSER...]     a limit is -runs=N or -max_total_time=S
set -uo pipefail
fuzzer=$1 limit=$2
shift 2
seeds=property_tests/fuzz/seeds
findings=${TEST_UNDECLARED_OUTPUTS_DIR:-${FUZZ_FINDINGS:-.}}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

parsers=("$@")
((${#parsers[@]})) || mapfile -t parsers < <(basename -s .command "$seeds"/*.command)
status=0
for parser in "${parsers[@]}"; do
  samples=("$seeds/$parser"/*)
  mkdir -p "$work/$parser/corpus"
  cp "${samples[@]}" "$work/$parser/corpus"
  IBVERIFY_FUZZ_FILE=$work/$parser/${samples[0]##*/} IBVERIFY_FUZZ_COMMAND=$(<"$seeds/$parser.command") \
    "$fuzzer" "$limit" -seed="${IBVERIFY_SEED:-1}" -max_len=8192 -timeout=60 -rss_limit_mb=3000 \
    -artifact_prefix="$findings/$parser-" "$work/$parser/corpus" >"$work/log" 2>&1
  if grep -q '^Done ' "$work/log"; then
    echo "$parser: $(grep '^Done ' "$work/log")"
  else
    echo "$parser: FAILED" && grep -v '^#[0-9]' "$work/log" | tail -n 60
    status=1
  fi
done
exit $status
