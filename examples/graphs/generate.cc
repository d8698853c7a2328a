#include "examples/graphs/generate.h"

#include <algorithm>
#include <random>
#include <set>

namespace examples {

std::vector<Graph> generate_graph_batch(int count) {
  std::mt19937 random;
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<Graph> graphs(count);
  for (Graph& graph : graphs) {
    std::vector<std::set<int>> rows(3 + below(55));
    for (int node = 1; node < std::ssize(rows); ++node) {
      // Mostly one bond to a recent node. None starts a new component, and two may close a ring.
      const int roll = below(20);
      for (int bonds = (roll > 0) + (roll > 16); bonds > 0; --bonds) {
        const int other = node - 1 - below(std::min(node, 5));
        rows[node].insert(other);
        rows[other].insert(node);
      }
    }
    graph.label = below(2);
    for (const std::set<int>& row : rows) {
      graph.tags.push_back(below(8));
      graph.neighbours.insert(graph.neighbours.end(), row.begin(), row.end());
      graph.row_start.push_back(static_cast<int>(graph.neighbours.size()));
    }
  }
  return graphs;
}

EdgeList generate_edge_list(int nodes) {
  std::mt19937 random;
  EdgeList list;
  for (int node = 0; node < nodes; ++node) {
    list.ids.push_back(node);
    for (auto edges = (node == 0 ? 8 : random() % 9); edges > 0; --edges) {
      // Half the edges copy an earlier edge's target, so that popular nodes grow more so.
      const bool copy = !list.edges.empty() && random() % 2 == 0;
      const int target = copy ? list.edges[random() % list.edges.size()].target
                              : static_cast<int>(random() % nodes);
      list.edges.push_back({node, target, 1});
    }
  }
  return list;
}

}  // namespace examples
