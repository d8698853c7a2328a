#!/usr/bin/env bash
# make_nvcc_host.sh CONDA_ENV OUT
#
# Writes OUT/g++-15: the newest GCC that nvcc accepts, set to use the system's C library.
set -euo pipefail
env=$1 out=$2
mkdir -p "$out"
printf '#!/usr/bin/env bash\nexec %q --sysroot=/ "$@"\n' "$env/bin/x86_64-conda-linux-gnu-g++" \
  >"$out/g++-15"
chmod +x "$out/g++-15"
