#!/usr/bin/env bash
# Builds and runs this project outside the checkout, against an install and with FetchContent.
# Set CMAKE to test another CMake than the pinned one.
# shellcheck disable=SC2329 # Checks are called by name.
set -euo pipefail
# shellcheck source=tests/consumers/harness.sh
source "$(dirname "$0")/harness.sh"

tools=$(conda_env cmake)/bin
libraries=$(conda_env build)
cmake=${CMAKE:-$tools/cmake}
export PATH=$toolkit/bin:$PATH:$tools CMAKE_PREFIX_PATH=$work/ferry:$libraries
CUDAHOSTCXX=$(nvcc_host_dir)/g++-15
export CUDAHOSTCXX PKG_CONFIG_PATH=$work/ferry/lib/pkgconfig

# build SOURCE BUILD [OPTION...]: unoptimised, to save time.
build() {
  "$cmake" -S "$1" -B "$2" -DCMAKE_BUILD_TYPE=None "${@:3}"
  "$cmake" --build "$2" --parallel "$(nproc)"
}

install_and_move() {
  tar -xf "$archive" -C "$work"
  build "${archive%.tar.gz}" ferry_build -DCMAKE_INSTALL_LIBDIR=lib
  "$cmake" --install ferry_build --prefix "$work/staged"
  mv "$work/staged" "$work/ferry"
  rm -r "${archive%.tar.gz}" ferry_build
}

find_package() {
  build . installed
  for program in core kernel transfer schema; do "installed/$program"; done
  uses_only_shared_cudart installed/transfer
}

pkg_config() {
  local flags
  read -ra flags < <(pkg-config --cflags --libs ferry)
  g++ -std=c++20 core.cc "${flags[@]}" -o core
  ./core
  read -ra flags < <(pkg-config --cflags --libs ferry-cuda)
  nvcc -ccbin "$CUDAHOSTCXX" -std=c++20 kernel.cu "${flags[@]}" -o kernel
  ./kernel
}

# With none of the optional libraries at hand, and the oldest host compiler for everything.
fetch_content() {
  CXX=g++-12 CUDAHOSTCXX=g++-12 CMAKE_PREFIX_PATH='' \
    build . fetched -DFERRY_ARCHIVE="$archive" -DFERRY_SHA256="$archive_sha256"
  for program in core kernel transfer; do "fetched/$program"; done
}

check install_and_move
check find_package
check pkg_config
check fetch_content
((failures == 0))
