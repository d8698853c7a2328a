#!/usr/bin/env bash
# run.sh MAKE_SEEDS FUZZER RUNS: fuzzes from fresh seeds. FUZZ_RUNS and FUZZ_SEED make another run.
set -euo pipefail
"$1" "$TEST_TMPDIR"
# A short stack for each allocation, and a small quarantine, make the runs several times as fast.
export ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=8
name=$(basename "$2" _fuzzer)
exec "$2" -runs="${FUZZ_RUNS:-$3}" -seed="${FUZZ_SEED:-1}" -timeout=20 \
  -artifact_prefix="$TEST_UNDECLARED_OUTPUTS_DIR/" "$TEST_TMPDIR/$name"
