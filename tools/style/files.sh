# shellcheck shell=bash
# Sourced by format.sh and lint.sh. Sorts the files and folders given as arguments, or else the whole
# project, into arrays by language.

# shellcheck source=tools/env/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../env/lib.sh"
tools=$(conda_env checks)/bin

paths=()
for path in "$@"; do
  [[ -e $path ]] || die "no such file or folder: $path"
  paths+=("$(realpath --relative-to="$ferry_root" "$path")")
done
cd "$ferry_root" || exit

cpp=() starlark=() shell=() python=()
while IFS= read -r -d '' file; do
  [[ -f $file ]] || continue
  case /$file in
    *.h | *.cc | *.cu | *.cuh) cpp+=("$file") ;;
    *.bzl | *.bazel | */BUILD | */WORKSPACE) starlark+=("$file") ;;
    *.sh | /dev | /.ci/run) shell+=("$file") ;;
    *.py) python+=("$file") ;;
  esac
done < <(git ls-files -z --cached --others --exclude-standard -- "${paths[@]}")

# on ARRAY PROGRAM [FLAG...]: runs a pinned tool on the array's files, if there are any.
on() {
  local -n files=$1
  ((${#files[@]} == 0)) || "$tools/$2" "${@:3}" "${files[@]}"
}
