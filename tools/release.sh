#!/usr/bin/env bash
# release.sh [FOLDER]: archives HEAD as FOLDER/ferry-VERSION.tar.gz, in dist/ by default, and prints
# the line that sha256sum gives for it.
set -euo pipefail
root=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
folder=$(realpath -m "${1:-$root/dist}")
name=ferry-$(git -C "$root" show HEAD:MODULE.bazel | sed -n 's/^    version = "\(.*\)",$/\1/p')

mkdir -p "$folder"
git -C "$root" archive --prefix="$name/" --output="$folder/$name.tar.gz" HEAD
sha256sum "$folder/$name.tar.gz"
