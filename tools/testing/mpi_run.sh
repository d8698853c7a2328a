#!/usr/bin/env bash
# mpi_run.sh MPIRUN RANKS PROGRAM [ARG...]: runs the ranks on this machine, over shared memory.
set -euo pipefail
export HOME=$TEST_TMPDIR
[[ $EUID != 0 ]] || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
# Segments are named by process id, and sandboxes repeat those while they share /dev/shm.
exec "$1" --oversubscribe --bind-to none --mca pml ob1 --mca btl self,sm \
  --mca btl_sm_backing_directory "$TEST_TMPDIR" -n "$2" "${@:3}"
