#!/usr/bin/env bash
# python_test.sh PROGRAM: runs python_round_trip.py, if there is a Python.
command -v python3 >/dev/null && exec python3 tests/schema/python_round_trip.py "$1"
echo "[  SKIPPED ] Python.RoundTrip: python3 is not on PATH"
