#!/usr/bin/env bash
# Passes when rapidcheck falsifies a property under every seed. A crash is no catch.
#
# usage: [MUTANT_SEEDS=N] expect_caught.sh PROPERTIES_BINARY GTEST_FILTER
set -uo pipefail
# The failures that we hope for must not reach Bazel as this test's own.
unset XML_OUTPUT_FILE GTEST_OUTPUT TEST_PREMATURE_EXIT_FILE

for ((seed = 1; seed <= ${MUTANT_SEEDS:-1}; seed++)); do
  output=$(RC_PARAMS="seed=$seed max_success=100" "$1" --gtest_fail_fast --gtest_filter="$2" 2>&1)
  if ! grep -q 'Falsifiable after' <<<"$output"; then
    echo "$output"
    echo "the mutant survived seed $seed"
    exit 1
  fi
  ((seed > 1)) || sed -n '/Falsifiable after/,/FAILED/p' <<<"$output"
done
echo "caught under $((seed - 1)) seeds"
