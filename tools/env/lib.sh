# shellcheck shell=bash
# Sourced by the project's scripts: where things are, and pinned conda-forge environments.

ferry_root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../.." && pwd)
ferry_cache=${FERRY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ferry}

die() {
  echo "error: $*" >&2
  exit 1
}

# require PROGRAM REMEDY
require() {
  command -v "$1" >/dev/null || die "$1 is not on PATH. $2"
}

# digest FILE: a short name for the file's contents.
digest() {
  sha256sum <"$1" | cut -c1-10
}

# once DIR COMMAND...: runs the command that fills DIR, unless an earlier run finished it.
once() {
  local dir=$1
  [[ -e $dir/.done ]] && return
  mkdir -p "$(dirname "$dir")"
  (
    flock 9
    [[ -e $dir/.done ]] && exit
    rm -rf "$dir"
    "${@:2}" >&2 && touch "$dir/.done"
  ) 9>"$dir.lock"
}

create_env() {
  require micromamba "Install it (https://mamba.readthedocs.io): it fetches the pinned tools."
  echo "Installing the packages of ${1#"$ferry_root"/} into $2"
  micromamba create --quiet --yes --prefix "$2" --channel conda-forge --file "$1"
}

# conda_env NAME: prints the prefix that holds the packages of tools/env/NAME.txt.
conda_env() {
  local spec=$ferry_root/tools/env/$1.txt prefix
  prefix=$ferry_cache/$1-$(digest "$spec")
  once "$prefix" create_env "$spec" "$prefix" || die "could not install the packages of $spec"
  echo "$prefix"
}

# made_in ENV NAME [ARG...]: prints the folder that tools/env/make_NAME.sh fills from that
# environment.
made_in() {
  local script=$ferry_root/tools/env/make_$2.sh env dir
  env=$(conda_env "$1") || return
  dir=$env/$2-$(digest <(cat "$script" && echo "${@:3}"))
  once "$dir" "$script" "$env" "$dir" "${@:3}" && echo "$dir"
}

# Prints the folder that holds the pinned clang, clang++ and clang-tidy.
clang_dir() {
  made_in checks clang "$(g++ -print-libgcc-file-name)" "$(g++ -print-file-name=libstdc++.so)"
}

# Prints the folder that holds g++-15.
nvcc_host_dir() {
  made_in nvcc_host nvcc_host
}
