#!/usr/bin/env bash
# make_repos.sh CONDA_ENV OUT DISK_CACHE
#
# Writes a local stand-in for every repository that Bazel would download, and OUT/bazelrc, which
# selects them. MODULE.bazel stays an ordinary module for users of the Bazel Central Registry.
set -euo pipefail
env=$1 out=$2 disk_cache=$3
mkdir -p "$out/registry" && cd "$out"
rc="common --repository_disable_download --lockfile_mode=off --registry=file://$out/registry"
rc+=$'\n'"build --disk_cache=$disk_cache"
rc+=$'\n'"startup --host_jvm_args=-XX:TieredStopAtLevel=1" # Leaves the cores to the compilers.

put() { mkdir -p "$(dirname "$1")" && cat >"$1" && { [[ $1 != *.bzl ]] || touch "$(dirname "$1")/BUILD"; }; }
repo() { # NAME [DEPS...]
  mkdir "$1" && touch "$1/WORKSPACE" "$1/BUILD"
  echo "module(name = \"$1\")" >"$1/MODULE.bazel"
  for d in "${@:2}"; do echo "bazel_dep(name = \"$d\")" >>"$1/MODULE.bazel"; done
  rc+=$'\n'"common --override_module=$1=$out/$1 --override_repository=$1=$out/$1"
}
public='package(default_visibility = ["//visibility:public"])'

# Named by @bazel_tools, never read by a C++ build.
for m in rules_proto protobuf zlib apple_support; do repo $m; done
repo buildozer
put buildozer/buildozer_binary.bzl <<<'buildozer_binary = module_extension(implementation = lambda _: None)'
# Bazel rejects an override of a module nobody depends on, so keep all of ours in every graph.
repo rules_java bazel_skylib flatbuffers googletest google_benchmark xxhash cli11 nlohmann_json eigen glm

# Loaded, but their rules are never built.
repo rules_license
put rules_license/rules/license.bzl <<<'def license(name, **_): native.filegroup(name = name)'
repo bazel_skylib
put bazel_skylib/bzl_library.bzl <<<'def bzl_library(name, **_): native.filegroup(name = name)'
repo rules_python
put rules_python/python/defs.bzl <<<'def py_binary(name, **_): native.filegroup(name = name)
py_test = py_binary'

# Bazel ships @platforms in its install base.
repo platforms rules_license
cp -r "$env"/share/bazel/install/*/platforms/{BUILD,cpu,os,host} platforms/
echo 'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")' >>platforms/MODULE.bazel

# Bazel 7 has the C++ rules built in; these forward the public names of rules_cc to them.
repo rules_cc
for r in cc_binary cc_import cc_library cc_test cc_toolchain cc_toolchain_suite; do
  echo "def $r(**kwargs): native.$r(**kwargs)"
done | put rules_cc/cc/defs.bzl
put rules_cc/cc/native.bzl <<<'info, common = CcInfo, cc_common'
put rules_cc/cc/common/cc_info.bzl <<<'load("//cc:native.bzl", "info")
CcInfo = info'
put rules_cc/cc/common/cc_common.bzl <<<'load("//cc:native.bzl", "common")
cc_common = common'
put rules_cc/cc/find_cc_toolchain.bzl <<<'load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")
find_cc_toolchain, use_cc_toolchain = find_cpp_toolchain, use_cpp_toolchain'

# conda-forge's libraries, under the labels their upstream Bazel builds use.
prebuilt() { # NAME INCLUDE_DIRS...
  repo "$1" rules_cc && mkdir "$1/include"
  for d in "${@:2}"; do ln -s "$env/include/$d" "$1/include/${d##*/}"; done
  put "$1/BUILD" <<B
load("@rules_cc//cc:defs.bzl", "cc_import", "cc_library")
$public
cc_library(name = "hdrs", hdrs = glob(["include/**"]), includes = ["include"])
B
}
shared() { # REPO TARGET LIB DEPS. Copied, not linked: the .so's $ORIGIN must not lead to conda's libstdc++.
  local so && so=$(objdump -p "$env/lib/lib$3.so" | awk '$1 == "SONAME" {print $2}')
  cp -L "$env/lib/$so" "$1/"
  echo "cc_import(name = \"$2\", shared_library = \"$so\", deps = [$4], linkopts = [\"-pthread\"])" >>"$1/BUILD"
}
prebuilt flatbuffers flatbuffers
ln -s "$env/lib/libflatbuffers.a" "$env/bin/flatc" flatbuffers/
cat >>flatbuffers/BUILD <<'B'
exports_files(["flatc"])
alias(name = "runtime_cc", actual = ":hdrs")
cc_import(name = "flatbuffers", static_library = "libflatbuffers.a", deps = [":hdrs"])
B
prebuilt googletest gtest gmock
shared googletest gtest_only gtest '":hdrs"'
shared googletest gtest gmock '":gtest_only"'
shared googletest gtest_main gmock_main '":gtest"'
prebuilt google_benchmark benchmark
shared google_benchmark benchmark benchmark '":hdrs"'
shared google_benchmark benchmark_main benchmark_main '":benchmark"'
prebuilt xxhash xxhash.h xxh3.h
ln -s "$env/lib/libxxhash.a" xxhash/
echo 'cc_import(name = "xxhash", static_library = "libxxhash.a", deps = [":hdrs"])' >>xxhash/BUILD

header_only() { # REPO TARGET INCLUDE_DIR
  prebuilt "$1" "$3"
  echo "alias(name = \"$2\", actual = \":hdrs\")" >>"$1/BUILD"
}
header_only cli11 cli11 CLI
header_only nlohmann_json json nlohmann
header_only eigen eigen eigen3/Eigen
header_only glm glm glm

echo "$rc" >bazelrc
