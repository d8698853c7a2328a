#!/usr/bin/env bash
# Builds and runs this project outside the checkout, in each way that Bazel can depend on Ferry.
# shellcheck disable=SC2329 # Checks are called by name.
set -euo pipefail
# shellcheck source=tests/consumers/harness.sh
source "$(dirname "$0")/harness.sh"

commit=$(git -C "$ferry_root" rev-parse HEAD)
prefix=$(basename "$archive" .tar.gz)

bazel() {
  "$ferry_root/dev" --output_base="$work/out" "$@"
}
trap 'bazel clean --expunge 2>/dev/null; rm -rf "$work"' EXIT

# configure FLAG: a user's .bazelrc. The host tools are built unoptimised only to save time.
# Bazel's sandbox has a /tmp of its own, which would hide a checkout that lies there.
configure() {
  cat >.bazelrc <<EOF
common $1 --distdir=$work --noshow_progress --test_output=errors
build --cxxopt=-std=c++23 --copt=-Wall --copt=-Wextra --copt=-Werror
build --incompatible_strict_action_env --host_compilation_mode=fastbuild
build --sandbox_add_mount_pair=$ferry_root --remote_download_outputs=all
EOF
}

with_bzlmod() { # OVERRIDE ATTRIBUTES
  configure --noenable_workspace
  cat >MODULE.bazel <<EOF
bazel_dep(name = "rules_cc", version = "0.1.1")
bazel_dep(name = "ferry")
$1(module_name = "ferry", $2)
EOF
  bazel test //:all
}

with_workspace() { # RULE ATTRIBUTES
  configure --noenable_bzlmod
  cat >WORKSPACE <<EOF
load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")
load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
$1(name = "ferry", $2)
load("@ferry//tools:deps.bzl", "ferry_dependencies")
ferry_dependencies()
EOF
  bazel test //:all
}

bzlmod_from_path() {
  with_bzlmod local_path_override "path = '$ferry_root'"
}

bzlmod_from_git() {
  with_bzlmod git_override "remote = 'file://$ferry_root', commit = '$commit'"
}

bzlmod_from_archive() {
  local integrity
  integrity=sha256-$(basenc --base16 --decode <<<"${archive_sha256^^}" | base64)
  with_bzlmod archive_override \
    "urls = ['file://$archive'], strip_prefix = '$prefix', integrity = '$integrity'"
}

workspace_from_path() {
  with_workspace local_repository "path = '$ferry_root'"
}

workspace_from_git() {
  with_workspace git_repository "remote = 'file://$ferry_root', commit = '$commit'"
}

workspace_from_archive() {
  with_workspace http_archive \
    "url = 'file://$archive', strip_prefix = '$prefix', sha256 = '$archive_sha256'"
}

core_needs_no_other_library() {
  local deps
  deps=$(bazel cquery 'deps(//:core)')
  grep 'ferry//src:ferry' <<<"$deps"
  [[ ! $deps =~ flatbuffers|googletest|benchmark|xxhash|cli11|nlohmann_json|cuda ]]
}

# Builds with the toolkit that the nvcc in the folder ./bin leads to.
with_nvcc_from_bin() {
  (
    unset CUDA_PATH
    PATH=$PWD/bin:$PATH bazel test //:all
  )
  rm -r bin
}

nvcc_behind_a_script() {
  mkdir bin
  printf '#!/usr/bin/env bash\nexec %q "$@"\n' "$toolkit/bin/nvcc" >bin/nvcc
  chmod +x bin/nvcc
  with_nvcc_from_bin
}

nvcc_behind_a_link() {
  mkdir bin
  ln -s "$toolkit/bin/nvcc" bin/nvcc
  with_nvcc_from_bin
}

# As with rules_cuda: the project brings a shared runtime, and Ferry looks for no toolkit.
projects_own_cuda_runtime() {
  local library
  library=$(find "$toolkit/" -name 'libcudart.so.[0-9][0-9]' -print -quit)
  mkdir toolchain
  cp -L "$library" toolchain/
  ln -s "$(dirname "$(find "$toolkit/" -name cuda_runtime_api.h -print -quit)")" toolchain/include
  cat >toolchain/BUILD <<EOF
cc_library(
    name = "runtime",
    srcs = ["${library##*/}"],
    hdrs = glob(["include/*.h", "include/*.hpp", "include/crt/**"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
)
EOF
  CUDA_PATH=none bazel test --@ferry//:cuda_runtime=//toolchain:runtime //:transfer
  uses_only_shared_cudart bazel-bin/transfer
}

check workspace_from_path
check workspace_from_git
check workspace_from_archive
check bzlmod_from_path
check bzlmod_from_git
check bzlmod_from_archive
check core_needs_no_other_library
check nvcc_behind_a_script
check nvcc_behind_a_link
check projects_own_cuda_runtime
((failures == 0))
