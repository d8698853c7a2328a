#!/usr/bin/env bash
# lint.sh [PATH...]: runs every source check, and prints a line with the result of each.
set -euo pipefail
# shellcheck source=tools/style/files.sh
source "$(dirname "$0")/files.sh"

# shellcheck disable=SC2329 # Called through report.
clang_tidy() {
  local groups=tidy
  ((${#cpp[@]} > 0)) || return 0
  ((${#paths[@]} == 0)) || groups=$(IFS=, && echo "${cpp[*]/#/tidy:}")
  ./dev build //... --keep_going --show_result=0 --noshow_progress --output_groups="$groups" \
    --aspects=//tools/style:clang_tidy.bzl%clang_tidy \
    --aspects_parameters=clang_tidy="$(clang_dir)/clang-tidy"
}

status=0
report() { # NAME COMMAND...
  "${@:2}" && echo "[       OK ] $1" && return
  echo "[  FAILED  ] $1"
  status=1
}

# A glob of one name marks an optional file, and Bazel 7 has the shell rules built in.
report buildifier on starlark buildifier --mode=check --lint=warn \
  --warnings=-constant-glob,-native-sh-binary,-native-sh-test
report clang-format on cpp clang-format --dry-run --Werror
report shellcheck on shell shellcheck --external-sources
report ruff-format on python ruff format --check --quiet
report ruff on python ruff check --quiet
report mypy on python mypy --strict --ignore-missing-imports --no-error-summary
report clang-tidy clang_tidy
exit "$status"
