"""Times PyTorch Geometric's batching of a file of graphs, as //bench's `batch` group does Ferry's.

Usage: python3 bench/pyg_batch.py NCI1.txt
"""

import argparse
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from torch_geometric.data import Batch, Data


def read_graph(rows: Iterator[list[str]]) -> Data:
    """Reads a row `nodes label`, then a row `tag degree neighbour...` for each node."""
    nodes, label = map(int, next(rows))
    tags: list[int] = []
    sources: list[int] = []
    targets: list[int] = []
    for node in range(nodes):
        tag, degree, *rest = next(rows)
        tags.append(int(tag))
        sources += [node] * int(degree)
        targets += map(int, rest[: int(degree)])
    return Data(
        x=torch.tensor(tags, dtype=torch.int32),
        edge_index=torch.tensor([sources, targets], dtype=torch.long),
        y=torch.tensor([label], dtype=torch.int32),
    )


def read_graphs(file: Path) -> list[Data]:
    """Reads the number of graphs, then that many."""
    rows = (line.split() for line in file.read_text().splitlines() if line.strip())
    return [read_graph(rows) for _ in range(int(next(rows)[0]))]


def median_seconds(graphs: list[Data], device: str) -> float:
    """The time from host objects to one batch on the device, which is then checked."""
    samples: list[float] = []
    while len(samples) < 6 or sum(samples[1:]) < 0.2:
        start = time.perf_counter()
        batch = Batch.from_data_list(graphs).to(device)
        if device == "cuda":
            torch.cuda.synchronize()
        samples.append(time.perf_counter() - start)
    for copy, graph in zip(batch.cpu().to_data_list(), graphs, strict=True):
        if not all(torch.equal(copy[key], value) for key, value in graph):
            raise RuntimeError("the batch differs from its graphs")
    return statistics.median(samples[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description="Times PyTorch Geometric's batching.")
    parser.add_argument("graphs", type=Path, help="graphs to batch, such as NCI1.txt")
    file = parser.parse_args().graphs
    try:
        graphs = read_graphs(file)
    except (OSError, ValueError, StopIteration) as error:
        parser.error(f"{file} is not a batch of graphs: {str(error) or 'it ends early'}")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    print(f"Batch.from_data_list(...).to({device!r}), medians in microseconds")
    for name, size in (("32", 32), ("512", 512), ("all", len(graphs))):
        print(f"{name:>4} {median_seconds(graphs[:size], device) * 1e6:8.0f}")


if __name__ == "__main__":
    main()
