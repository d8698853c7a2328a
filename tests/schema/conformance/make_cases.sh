#!/usr/bin/env bash
# make_cases.sh OUT_DIR MAKE_CASES FERRY FLATC OWN_SCHEMA...
#
# Generates the conformance cases of the project's own schemas and, if their folder is there, of
# every schema in FlatBuffers' own test suite.
set -euo pipefail
out=$1 make_cases=$2 ferry=$3 flatc=$4
shift 4

checkout=$(dirname "$(readlink -f "$0")")/../../..
data=${FERRY_TEST_DATA:-$checkout/../shared/data}/flatbuffers
cases=("$@")

# binary SCHEMA JSON prints the path of the buffer that flatc makes of the JSON.
binary() {
  local dir=$out/buffers/${2##*/}
  "$flatc" --no-warnings -b -I "$data/include_test" -o "$dir" "$data/$1" "$data/$2"
  echo "$dir"/*
}

# The buffers of a schema, among them those of its other version.
buffers() {
  case ${1#"$data"/} in
    monster_test.fbs)
      ls "$data"/{monsterdata_test,monsterdata_python_wire,unicode_test}.mon
      binary monster_test.fbs monsterdata_test.json
      binary monster_test.fbs monsterdata_test.golden
      ;;
    monster_extra.fbs) binary monster_extra.fbs monsterdata_extra.json ;;
    alignment_test.fbs) ls "$data/alignment_test_after_fix.bin" ;;
    arrays_test.fbs) binary arrays_test.fbs arrays_test.golden ;;
    optional_scalars.fbs)
      binary optional_scalars.fbs optional_scalars.json
      binary optional_scalars.fbs optional_scalars_defaults.json
      ;;
    64bit/*) ls "$data/64bit/test_64bit.bin" ;;
    union_vector/*) binary union_vector/union_vector.{fbs,json} ;;
    evolution_test/*)
      binary evolution_test/evolution_v1.{fbs,json}
      binary evolution_test/evolution_v2.{fbs,json}
      ;;
  esac
}

if [[ -d $data ]]; then
  mapfile -t schemas < <(find "$data" -name '*.fbs' | sort)
  "$ferry" gen -I "$data/include_test" -o "$out" "${schemas[@]}"
  cases+=(--upstream)
  shopt -s inherit_errexit
  for schema in "${schemas[@]}"; do
    "$flatc" --no-warnings --cpp -I "$data/include_test" -o "$out" "$schema"
    found=$(buffers "$schema")
    cases+=("$schema")
    [[ -z $found ]] || mapfile -t -O "${#cases[@]}" cases <<<"$found"
  done
fi
"$make_cases" "$out" "$(dirname "$1")" "$data/include_test" "${cases[@]}"
rm -rf "$out/buffers"
