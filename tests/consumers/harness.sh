# shellcheck shell=bash
# Sourced by test_bazel.sh and test_cmake.sh: copies this project to a folder outside the checkout,
# moves there, and builds a release archive beside it.

# shellcheck source=tools/env/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../tools/env/lib.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$ferry_root/tests/consumers" "$work/app"
cd "$work/app" || exit
# shellcheck disable=SC2034 # The scripts that source this one use both.
read -r archive_sha256 archive < <("$ferry_root/tools/release.sh" "$work")

# The nvcc on PATH may be a script or a link. A dry run names the folder of what it leads to.
nvcc_dir=$("${CUDA_PATH:+$CUDA_PATH/bin/}nvcc" --dryrun any.cu 2>&1 | sed -n 's/^#\$ _HERE_=//p') ||
  die "these tests need a CUDA toolkit: put nvcc on PATH or set CUDA_PATH"
# shellcheck disable=SC2034 # The scripts that source this one use it.
toolkit=$(dirname "$(dirname "$(readlink -f "$nvcc_dir/nvcc")")")

# check FUNCTION: runs it until a command fails, and shows its output only then.
failures=0
check() {
  local start=$SECONDS status
  set +e
  (
    set -ex
    "$1"
  ) >"$work/log" 2>&1
  status=$?
  set -e
  if ((status == 0)); then
    echo "[       OK ] $1 ($((SECONDS - start)) s)"
  else
    cat "$work/log"
    echo "[  FAILED  ] $1"
    failures=$((failures + 1))
  fi
}

# Succeeds if the program takes the CUDA runtime from a shared library, and holds no copy of it.
uses_only_shared_cudart() {
  nm "$1" | grep -E ' U cudaGetDeviceCount(@|$)'
}
