#!/usr/bin/env bash
# compile_fail.sh FILE: checks that each case in FILE is rejected with the expected message.
#
#   #if CASE == 1
#   // expect: has no rule
#   ...code that must not compile...
#   #endif
#
# The first error of a case must contain its text. With CASE=0 the file must compile.
set -euo pipefail
file=$1

if [[ -z $CUDA_INCLUDE ]] && grep -q '#include <\(ferry/\)\?cuda' "$file"; then
  echo "[  SKIPPED ] $file needs a CUDA toolkit"
  exit
fi

compile() {
  LC_ALL=C "$COMPILER" -xc++ -std=c++20 -fsyntax-only -I. -Isrc \
    ${CUDA_INCLUDE:+-isystem "$CUDA_INCLUDE"} -DCASE="$1" "${@:2}" "$file" 2>&1
}

# Prints "NUMBER TEXT" for each case. TEXT is empty if the case has no expect line.
cases() {
  awk '
    /^#(el)?if CASE == [1-9]/ { numbers[++count] = $4 }
    sub(/.*\/\/ expect: /, "") { texts[count] = $0 }
    END { for (i = 1; i <= count; ++i) print numbers[i], texts[i] }' "$file"
}

# check NUMBER TEXT: says what is wrong with the case, if anything.
check() {
  local output
  if [[ -z $2 ]]; then
    echo "the case has no '// expect: TEXT' line"
  elif output=$(compile "$1" -Wfatal-errors); then
    echo "it compiled; expected an error containing: $2"
  elif [[ $(grep -m1 'error: ' <<<"$output") != *"error: "*"$2"* ]]; then
    printf '%s\n%s\n' "$output" "the first error does not contain: $2"
  fi
}

status=0
[[ -n $(cases) ]] || { echo "$file has no '#if CASE == n' line" && exit 1; }
compile 0 || { echo "$file must compile with CASE=0" && exit 1; }
while read -r number text; do
  problem=$(check "$number" "$text")
  if [[ -z $problem ]]; then
    echo "[       OK ] $file.$number"
  else
    printf '%s\n[  FAILED  ] %s\n' "$problem" "$file.$number"
    status=1
  fi
done < <(cases)
exit "$status"
