#!/usr/bin/env bash
# json_round_trip_test.sh FLATC PROCESS, from the repository's root.
# shellcheck disable=SC2329 # Functions are called through check.
set -euo pipefail
flatc=$1 process=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

failures=0
check() { # NAME COMMAND...
  if "${@:2}"; then echo "[       OK ] Json.$1"; else echo "[  FAILED  ] Json.$1" && failures=1; fi
}

round_trip() { # SCHEMA JSON
  examples/schema/json_round_trip.sh "$flatc" "$process" "schemas/$1.fbs" "$2" | tr -d ' \n'
}

gives() { # SCHEMA EXPECTED
  diff <(round_trip "$1" "examples/schema/$1.json") <(tr -d ' \n' <<<"$2")
}

check Histogram gives histogram '{"name": "latencies", "bins": [
  {"items": [3, 5, 7], "total": 15},
  {"items": [], "total": 0},
  {"items": [10, 12, 4000000000, 4000000001], "total": 8000000023}]}'

check Graph gives graph '{"name": "ferries", "nodes": [
  {"name": "Dover", "edges": [{"target": 1, "weight": 0.75}, {"target": 2, "weight": 0.25}],
   "strength": 40.0},
  {"name": "Calais", "edges": [{"target": 0, "weight": 1.0}], "strength": 28.0},
  {"name": "Dunkerque", "strength": 0.0}]}'

reports_omission() {
  echo '{"bins": [{"items": [1]}]}' >"$work/bare.json"
  ! round_trip histogram "$work/bare.json" 2>"$work/message" && grep -q omits "$work/message"
}
check ReportsAnOmittedField reports_omission

exit "$failures"
