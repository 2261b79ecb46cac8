#!/usr/bin/env bash
# Passes when rapidcheck falsifies a property under every seed. A crash is no catch.
#
# usage: [MUTANT_SEEDS=N] expect_caught.sh PROPERTIES_BINARY GTEST_FILTER
set -uo pipefail
# The failures that we hope for must not reach Bazel as this test's own.
unset XML_OUTPUT_FILE GTEST_OUTPUT TEST_PREMATURE_EXIT_FILE

latest=0
for ((seed = 1; seed <= ${MUTANT_SEEDS:-1}; seed++)); do
  # Shrinking takes most of the time, and one small case is enough to read.
  output=$(RC_PARAMS="seed=$seed max_success=100 noshrink=$((seed > 1))" \
    "$1" --gtest_fail_fast --gtest_filter="$2" 2>&1)
  if [[ ! $output =~ Falsifiable\ after\ ([0-9]+) ]]; then
    echo "$output"
    echo "the mutant survived seed $seed"
    exit 1
  fi
  latest=$((BASH_REMATCH[1] > latest ? BASH_REMATCH[1] : latest))
  ((seed > 1)) || shrunk=$(sed -n '/Falsifiable after/,/FAILED/p' <<<"$output")
done
echo "$shrunk"
# The case lies between the first line and the failed assertion; a line ending in a colon names a type.
size=$(sed -nE '1d; /^[^ ]+:[0-9]+:$|^Exception|FAILED/q; /[^:]$/p' <<<"$shrunk" | wc -l)
echo "caught: seeds $((seed - 1)), latest case $latest, size $size"
