#!/usr/bin/env bash
# make_clang.sh CONDA_ENV OUT LIBGCC LIBSTDCXX
#
# Writes OUT/clang, OUT/clang++ and OUT/clang-tidy: conda-forge's LLVM tools, set to use the
# C and C++ libraries that g++ does, and LLVM's own OpenMP runtime.
set -euo pipefail
env=$1 out=$2 gcc=$(realpath "$(dirname "$3")") runtime=$(dirname "$(realpath "$4")")
system=(--target=x86_64-linux-gnu --sysroot=/ "--gcc-install-dir=$gcc")

# A folder of their own keeps conda's libstdc++ out of the link. The runtime finds Archer, which
# tells ThreadSanitizer how OpenMP synchronises, beside itself.
mkdir -p "$out/lib"
cp -L "$env/lib/libomp.so" "$out/lib/"
cp -L "$env/lib/libarcher.so.bak" "$out/lib/libarcher.so"
link=(--start-no-unused-arguments "-L$out/lib" "-L$runtime" "-Wl,-rpath,$out/lib:$runtime"
  --end-no-unused-arguments)

wrap() { # PROGRAM FLAG...
  local command
  printf -v command '%q ' "$env/bin/$1" "${@:2}"
  printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$command" >"$out/$1"
  chmod +x "$out/$1"
}
wrap clang "${system[@]}" "${link[@]}"
wrap clang++ "${system[@]}" "${link[@]}"
wrap clang-tidy "${system[@]/#/--extra-arg=}"
