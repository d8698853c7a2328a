#!/usr/bin/env bash
# Prints a schema of the size of a machine-learning model format: 300 tables, 250 in one union,
# and one with 130 fields.
set -euo pipefail

echo "namespace large;"
for i in {1..300}; do
  echo "table Options$i { size: int = $i; }"
done
echo "union Options { $(printf 'Options%d, ' {1..250})}"
echo "table Model { last: Options; steps: [Options]; }"
echo "table Settings { $(printf 'field%d: short; ' {1..130})}"
echo "root_type Model;"
