#!/usr/bin/env bash
# Fuzzes each parser that has samples in seeds/, from the repository's root.
#
# usage: fuzz.sh FUZZER LIBFUZZER_LIMIT [PARSER...]     a limit is -runs=N or -max_total_time=S
#
# With $FUZZ_CORPUS, each run goes on from the inputs that earlier ones left in that folder.
set -uo pipefail
fuzzer=$1 limit=$2
shift 2
seeds=property_tests/fuzz/seeds
findings=${TEST_UNDECLARED_OUTPUTS_DIR:-${FUZZ_FINDINGS:-.}}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Deep stacks for every allocation, like the entropic schedule, cost more than the parsers do.
export ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=32

parsers=("$@")
((${#parsers[@]})) || mapfile -t parsers < <(basename -s .command "$seeds"/*.command)
status=0
for parser in "${parsers[@]}"; do
  samples=("$seeds/$parser"/*)
  corpus=${FUZZ_CORPUS:-$work/corpus}/$parser
  mkdir -p "$corpus" "$work/$parser"
  cp "${samples[@]}" "$corpus"
  IBVERIFY_FUZZ_FILE=$work/$parser/${samples[0]##*/} IBVERIFY_FUZZ_COMMAND=$(<"$seeds/$parser.command") \
    "$fuzzer" "$limit" -seed="${IBVERIFY_SEED:-1}" -max_len=8192 -timeout=60 -rss_limit_mb=3000 \
    -entropic=0 -print_funcs=0 -artifact_prefix="$findings/$parser-" "$corpus" >"$work/log" 2>&1
  if grep -q '^Done ' "$work/log"; then
    echo "$parser: $(grep '^Done ' "$work/log")"
  else
    echo "$parser: FAILED" && grep -v '^#[0-9]' "$work/log" | tail -n 60
    status=1
  fi
done
exit $status
