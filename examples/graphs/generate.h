#pragma once

#include <vector>

#include "examples/graphs/graph.h"

namespace examples {

/// `count` undirected graphs of 3 to 57 nodes, sparse like molecules, the same on every run.
std::vector<Graph> generate_graph_batch(int count);

/// A directed graph in which a few of the `nodes` draw most of the edges, the same on every run.
EdgeList generate_edge_list(int nodes);

}  // namespace examples
