// A small graph's statistics, the code that finds them in a kernel, and a reference to check that.
#pragma once

#include <ferry/cuda.h>

#include <algorithm>
#include <set>
#include <vector>

#include "examples/common/processor.cuh"
#include "examples/graphs/graph.h"

namespace examples {

FERRY_DESCRIBE(Graph, label, tags, row_start, neighbours);

/// Of an undirected graph. An edge counts where its lower node lists it.
struct Statistics {
  int edges = 0;
  int max_degree = 0;
  int triangles = 0;
  int components = 0;

  bool operator==(const Statistics&) const = default;
};

/// A graph and the room for its results. The graph is const, so it is not copied back.
struct Survey {
  explicit Survey(const Graph& subject) : graph(&subject), leaders(subject.tags.size()) {}

  const Graph* graph;
  std::vector<int> leaders;  ///< A union-find forest, which crosses in neither direction.
  Statistics statistics;
};
FERRY_DESCRIBE(Survey, (graph, ferry::one), (leaders, ferry::scratch), statistics);

/// Joins the sets of two nodes, and returns whether they were apart. Safe from many threads.
FERRY_HD inline bool unite(int* leaders, int a, int b) {
  while (a != b) {
    int high = a < b ? b : a;
    b = a < b ? a : b;
    // If `high` already has a leader, the failed exchange loads it, and the search goes on there.
    if (atomic(leaders[high]).compare_exchange_strong(high, b, relaxed)) return true;
    a = high;
  }
  return false;
}

/// The number of triangles a < b < c on the edge from a to b.
FERRY_HD inline int triangles_on(const ferry::flat<Graph>& graph, int a, int b) {
  int count = 0;
  for (int i = graph.row_start[b]; i < graph.row_start[b + 1]; ++i) {
    const int c = graph.neighbours[i];
    for (int j = graph.row_start[a]; c > b && j < graph.row_start[a + 1]; ++j) {
      count += graph.neighbours[j] == c;
    }
  }
  return count;
}

FERRY_HD inline void measure(unsigned item, Team team, ferry::items<Survey> surveys) {
  ferry::flat<Survey>& survey = surveys[item];
  const ferry::flat<Graph>& graph = *survey.graph;
  const int nodes = static_cast<int>(graph.tags.size());
  for (int node = team.rank; node < nodes; node += team.size) survey.leaders[node] = node;
  team.sync();

  Statistics own;
  for (int a = team.rank; a < nodes; a += team.size) {
    const int degree = graph.row_start[a + 1] - graph.row_start[a];
    if (degree > own.max_degree) own.max_degree = degree;
    own.components += 1;
    for (int i = graph.row_start[a]; i < graph.row_start[a + 1]; ++i) {
      const int b = graph.neighbours[i];
      if (b <= a) continue;
      own.edges += 1;
      own.triangles += triangles_on(graph, a, b);
      own.components -= unite(survey.leaders.data(), a, b);
    }
  }
  atomic(survey.statistics.edges).fetch_add(own.edges, relaxed);
  atomic(survey.statistics.max_degree).fetch_max(own.max_degree, relaxed);
  atomic(survey.statistics.triangles).fetch_add(own.triangles, relaxed);
  atomic(survey.statistics.components).fetch_add(own.components, relaxed);
}

/// The reference: a set of edges, and components by relabelling.
inline bool is_measured_correctly(const Survey& survey) {
  const Graph& graph = *survey.graph;
  Statistics expected;
  std::multiset<std::pair<int, int>> edges;
  std::vector<int> colours;
  for (int a = 0; a < std::ssize(graph.tags); ++a) {
    colours.push_back(a);
    expected.max_degree =
        std::max(expected.max_degree, graph.row_start[a + 1] - graph.row_start[a]);
    for (int i = graph.row_start[a]; i < graph.row_start[a + 1]; ++i) {
      if (a < graph.neighbours[i]) edges.emplace(a, graph.neighbours[i]);
    }
  }
  for (const auto& [a, b] : edges) {
    std::replace(colours.begin(), colours.end(), int{colours[b]}, int{colours[a]});
    for (auto next = edges.lower_bound({b, 0}); next != edges.end() && next->first == b; ++next) {
      expected.triangles += edges.count({a, next->second});
    }
  }
  expected.edges = edges.size();
  expected.components = std::set(colours.begin(), colours.end()).size();
  return survey.statistics == expected;
}

}  // namespace examples
