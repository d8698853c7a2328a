#!/usr/bin/env bash
# mpi_run.sh MPIRUN RANKS PROGRAM [ARG...]: runs the ranks on this machine, over shared memory.
set -euo pipefail
export HOME=$TEST_TMPDIR
[[ $EUID != 0 ]] || export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
exec "$1" --oversubscribe --bind-to none --mca pml ob1 --mca btl self,sm -n "$2" "${@:3}"
