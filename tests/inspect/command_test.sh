#!/usr/bin/env bash
# command_test.sh FERRY FILE: the arguments, messages and exit status of `ferry inspect`.
set -euo pipefail
ferry=$1 file=$2

# expect STATUS TEXT ARG...
expect() {
  local status=0 output
  output=$("$ferry" inspect "${@:3}" 2>&1) || status=$?
  [[ $output == *"$2"* && $((status != 0)) == "$1" ]] && return
  echo "ferry inspect ${*:3}: status $status, and no \"$2\" in: $output"
  exit 1
}

expect 0 'Bytes per member' "$file"
expect 0 '"root_type":"Sample"' "$file" --json
expect 0 '[0.1,-5,6e+20]' "$file" 'points[1].xyz' --json
expect 0 '[1, 2, ... 1 more]' "$file" 'points[0].xyz' --limit 2
expect 0 'points: [2 elements]' "$file" . --depth 1
expect 1 "$file: the root: Sample has no member pionts" "$file" pionts
expect 1 'missing.ferry: cannot open it' missing.ferry
expect 1 'not a Ferry file' "$0"
expect 1 '--limit' "$file" . --limit -1
expect 1 'excludes' "$file" --json --depth 2
if "$ferry" inspect "$file" >/dev/full; then
  echo "a failed write went unnoticed"
  exit 1
fi
