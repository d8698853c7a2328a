#!/usr/bin/env bash
# gen_test.sh FERRY: the `ferry gen` command, as people use and misuse it.
# shellcheck disable=SC2329 # Functions are called through check.
set -euo pipefail
ferry=$(readlink -f "$1")
cd "${TEST_TMPDIR:?}"

failures=0
check() { # NAME COMMAND...
  if "${@:2}"; then echo "[       OK ] Gen.$1"; else echo "[  FAILED  ] Gen.$1" && failures=1; fi
}

# rejects TEXT MESSAGE: the schema TEXT fails with MESSAGE, and leaves no output.
rejects() {
  printf '%b' "$1" >bad.fbs
  ! "$ferry" gen good/a.fbs bad.fbs -o none 2>message && [[ ! -e none ]] &&
    { grep -qF -- "$2" message || ! cat message; }
}

# same_code NAME FILTER...: the schemas, saved through FILTER, give the same headers.
same_code() {
  mkdir "$1"
  for file in a.fbs b.fbs; do "${@:2}" <"good/$file" >"$1/$file"; done
  "$ferry" gen "$1/a.fbs" -o "$1/out" && diff -r out "$1/out"
}

mkdir good
printf '/// First.\ninclude "b.fbs";\n/// Größe.\ntable A {\n  b: B; // plain\n}\n' >good/a.fbs
printf '/// Second.\ntable B {\n  /// A field.\n  x: int = 3; // plain\n}\n' >good/b.fbs

prints_help() { "$ferry" --help | grep -q gen && "$ferry" gen --help | grep -q -- --include; }
check PrintsHelp prints_help

writes_includes() {
  "$ferry" gen good/a.fbs -o out && "$ferry" gen good/a.fbs --skip-includes -o only &&
    [[ $(echo out/*_ferry.h only/*_ferry.h) == "out/a_ferry.h out/b_ferry.h only/a_ferry.h" ]] &&
    grep -q '^/// Größe.$' out/a_ferry.h
}
check WritesHeadersForIncludesToo writes_includes

searches_folders() {
  cp good/a.fbs . && ! "$ferry" gen a.fbs -o found 2>/dev/null &&
    "$ferry" gen -I good a.fbs -o found && diff -r out found
}
check SearchesIncludeFolders searches_folders

check CrlfGivesTheSameCode same_code crlf sed 's/$/\r/'
check ByteOrderMarkGivesTheSameCode same_code bom sed '1s/^/\xEF\xBB\xBF/'
check Utf8CommentsGiveTheSameCode same_code utf8 sed 's/plain/日本語 é/'
check Latin1CommentsGiveTheSameCode same_code latin1 env LC_ALL=C sed 's/plain/caf\xE9/'

keeps_comments_harmless() {
  printf '/// a\\ \t\n/// b\xE9\x0C\xE2\x80\xAEc\ntable T {}\n' >odd.fbs
  "$ferry" gen odd.fbs -o odd && [[ $(grep '^///' odd/odd_ferry.h) == $'/// a\\ //\n/// b�  c' ]]
}
check KeepsCommentsHarmless keeps_comments_harmless

check ReportsSyntaxErrors rejects 'table T {\n  x int;\n}\n' 'bad.fbs:2:'
check ReportsUnknownTypes rejects 'table T {\n  x: Gone;\n}\n' 'Gone, originally at: bad.fbs:2'
check ReportsMissingIncludes rejects 'include "gone.fbs";\n' 'include file: gone.fbs'
check ReportsUtf16 rejects '\xFF\xFEt\0a\0' 'bad.fbs:1: a zero byte'
check ReportsClashingNames rejects 'table T {\n  x: int;\n  mutate_x: int;\n}\n' \
  'bad.fbs:3: T.mutate_x: its C++ name mutate_x is already taken'
check ReportsBadAlignment rejects 'table T {\n  x: [int] (force_align: 3);\n}\n' 'bad.fbs:2: T.x'

attributes='attribute "ferry_capacity"; attribute "ferry_in"; attribute "ferry_out";'
attributes+=' attribute "ferry_inn";\ntable T {\n'
check ReportsBadCapacity rejects "$attributes"'  x: [int] (ferry_capacity: "n");\n}\n' \
  'bad.fbs:3: T.x: ferry_capacity is "n"'
check ReportsCapacityOfScalar rejects "$attributes"'  x: int (ferry_capacity: 3);\n}\n' 'not a vector'
check ReportsTwoDirections rejects "$attributes"'  x: [int] (ferry_in, ferry_out);\n}\n' \
  'two directions'
check ReportsMisspeltAttributes rejects "$attributes"'  x: [int] (ferry_inn);\n}\n' \
  'no attribute ferry_inn'

reports_files() {
  ! "$ferry" gen gone.fbs -o none 2>message && grep -q 'gone.fbs: cannot read' message &&
    ! "$ferry" gen good/b.fbs crlf/b.fbs -o none 2>message && grep -q 'also gives' message &&
    ! "$ferry" gen good/b.fbs -o good/a.fbs 2>message && grep -q 'good/a.fbs' message
}
check ReportsUnusableFiles reports_files

exit "$failures"
