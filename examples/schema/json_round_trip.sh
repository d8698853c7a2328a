#!/usr/bin/env bash
# json_round_trip.sh FLATC PROCESS SCHEMA.fbs INPUT.json
#
# JSON -> flatc -> GPU -> flatc -> JSON, on standard output.
set -euo pipefail
(($# == 4)) || { echo "usage: $0 FLATC PROCESS SCHEMA.fbs INPUT.json" >&2 && exit 2; }
flatc=$(realpath "$1") process=$(realpath "$2") schema=$3 input=$4
cd "${BUILD_WORKING_DIRECTORY:-.}" # Where the user typed `bazel run`.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Without --force-defaults, flatc would omit the results' zeros, and leave the kernel nowhere to write.
"$flatc" --binary --force-defaults -o "$work/in" "$schema" "$input" >&2
"$process" "$work"/in/* "$work/out.bin" >&2
"$flatc" --json --strict-json -o "$work" "$schema" -- "$work/out.bin" >&2
cat "$work/out.json"
