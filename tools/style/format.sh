#!/usr/bin/env bash
# format.sh [PATH...]: rewrites files in the project's style.
set -euo pipefail
# shellcheck source=tools/style/files.sh
source "$(dirname "$0")/files.sh"

on cpp clang-format -i
on starlark buildifier
on python ruff format --quiet
