#pragma once

#include <cstdint>
#include <vector>

namespace examples {

/// A directed graph in compressed sparse rows. An undirected one holds each edge both ways.
struct Graph {
  int label = 0;                  ///< The graph's class, in a data set that has classes.
  std::vector<int> tags;          ///< One for each node, such as an atom's element.
  std::vector<int> row_start{0};  ///< Node n's edges are [row_start[n], row_start[n + 1]).
  std::vector<int> neighbours;    ///< Each edge's target.

  bool operator==(const Graph&) const = default;
};

/// An edge between two nodes, which are counted from 0.
struct Edge {
  int source;
  int target;
  double weight;

  bool operator==(const Edge&) const = default;
};

/// A directed graph as a list of its edges.
struct EdgeList {
  std::vector<std::int64_t> ids;  ///< The number that the file gives each node, ascending.
  std::vector<Edge> edges;

  bool operator==(const EdgeList&) const = default;
};

}  // namespace examples
