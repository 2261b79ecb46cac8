# shellcheck shell=bash
# Assertions for shell tests.

fail() { echo "FAILED: $*" >&2 && exit 1; }

# expect CODE PATTERN COMMAND...: the command exits with CODE, and a line of its output matches.
expect() {
  local code=0 output
  output=$("${@:3}" 2>&1) || code=$?
  [[ $code == "$1" ]] || fail "${*:3} exited with $code, not $1:"$'\n'"$output"
  grep -qE -- "$2" <<<"$output" || fail "${*:3} did not print /$2/:"$'\n'"$output"
}
