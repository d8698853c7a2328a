#!/usr/bin/env bash
# gpu_bundle.sh [BAZEL_FLAG...] [TARGET...]
#
# Gathers optimised, stripped programs and their shared libraries in gpu-bundle/, to be copied to a
# machine with a GPU and run there as they are. By default: every test that uses CUDA, every example
# and every benchmark, for sm_90. Pass --cuda_archs=N for another GPU.
set -euo pipefail
# shellcheck source=tools/env/lib.sh
source "$(dirname "$0")/env/lib.sh"
cd "$ferry_root"

# shellcheck disable=SC2016 # The loader expands $ORIGIN.
flags=(--compilation_mode=opt --cuda_archs=90 '--linkopt=-Wl,-rpath,$ORIGIN/../lib')
targets=()
for arg in "$@"; do
  if [[ $arg == -* ]]; then flags+=("$arg"); else targets+=("$arg"); fi
done
if ((${#targets[@]} == 0)); then
  found=$(./dev cquery --noshow_progress "${flags[@]}" '
    kind(cc_test, rdeps(//..., //src:cuda)) + kind(cc_binary, filter("^//(examples|bench)", //...))
    - attr(tags, manual, //...) - rdeps(//..., @ferry_mpi//:mpi)')
  mapfile -t targets < <(cut -d' ' -f1 <<<"$found")
fi

./dev build "${flags[@]}" "${targets[@]}"
programs=$(./dev cquery --noshow_progress "${flags[@]}" --output=files "set(${targets[*]})")

rm -rf gpu-bundle
mkdir -p gpu-bundle/lib
for program in $programs; do
  # bazel-out/CONFIG/bin/tests/schema/gpu_test becomes tests/schema_gpu_test, one level below lib/.
  path=${program#*/bin/} name=${program#*/bin/*/}
  install -D --strip "$program" "gpu-bundle/${path%%/*}/${name//\//_}"
  ldd "$(readlink -f "$program")" | awk '$3 ~ /_solib_|libgomp|libstdc|libgcc_s|libatomic/ { print $3 }' |
    xargs --no-run-if-empty install --strip --target-directory=gpu-bundle/lib
done
du --all --human-readable gpu-bundle
