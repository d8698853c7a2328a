"""A FlatBuffer written in Python is changed by a kernel and read back in Python.

Usage: python_round_trip.py PROGRAM, where PROGRAM is //examples/schema:process.
It needs the `flatbuffers` package and a GPU, and skips without either.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

NAME = "Python.RoundTrip"
try:
    import flatbuffers
except ImportError:
    print(f"[  SKIPPED ] {NAME}: Python has no flatbuffers package")
    sys.exit(0)

# Field numbers in schemas/histogram.fbs.
BIN_ITEMS, BIN_TOTAL, HISTOGRAM_BINS = 0, 2, 1


def write(bins: list[list[int]]) -> bytes:
    builder = flatbuffers.Builder()
    builder.ForceDefaults(True)
    tables = []
    for items in bins:
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUint32(item)
        vector = builder.EndVector()
        builder.StartObject(3)
        builder.PrependUOffsetTRelativeSlot(BIN_ITEMS, vector, 0)
        builder.PrependUint64Slot(BIN_TOTAL, 0, 0)
        tables.append(builder.EndObject())
    builder.StartVector(4, len(tables), 4)
    for table in reversed(tables):
        builder.PrependUOffsetTRelative(table)
    vector = builder.EndVector()
    builder.StartObject(2)
    builder.PrependUOffsetTRelativeSlot(HISTOGRAM_BINS, vector, 0)
    builder.Finish(builder.EndObject(), b"FHST")
    return bytes(builder.Output())


def positions(table: Any, field: int) -> range:
    """Where the four-byte elements of a vector field lie."""
    offset = table.Offset(4 + 2 * field)
    start = table.Vector(offset)
    return range(start, start + 4 * table.VectorLen(offset), 4)


def read(data: bytes) -> list[tuple[list[int], int]]:
    types = flatbuffers.number_types
    root = flatbuffers.Table(data, int.from_bytes(data[:4], "little"))
    bins = [flatbuffers.Table(data, root.Indirect(at)) for at in positions(root, HISTOGRAM_BINS)]
    return [
        (
            [one.Get(types.Uint32Flags, at) for at in positions(one, BIN_ITEMS)],
            one.GetSlot(4 + 2 * BIN_TOTAL, 0, types.Uint64Flags),
        )
        for one in bins
    ]


def main(program: str) -> None:
    generator = random.Random(1)
    bins = [[generator.getrandbits(32) for _ in range(i % 20)] for i in range(1000)]
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.bin"), Path(folder, "after.bin")
        before.write_bytes(write(bins))
        said = subprocess.check_output([program, before, after], text=True)
        assert read(after.read_bytes()) == [(sorted(items), sum(items)) for items in bins]
    if said.startswith("Running on"):
        print(f"[       OK ] {NAME}")
    else:
        print(f"[  SKIPPED ] {NAME}: right on the CPU, but there is no GPU")


if __name__ == "__main__":
    main(sys.argv[1])
