// Breadth-first search and PageRank on nodes that point at each other. The pointers form cycles
// and lead into the middle of a vector, and arrive on the GPU just as they are.
#include <ferry/ferry.h>

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "examples/common/processor.cuh"
#include "examples/common/program.h"
#include "examples/graphs/generate.h"
#include "examples/graphs/read.h"

using namespace examples;

constexpr int unreached = -1;
constexpr double damping = 0.85;
constexpr int rounds = 150;  // Even. The error shrinks by `damping` in each.

struct Node;

struct Arc {
  Node* from;
  double share;  ///< Its part of the weight that leaves `from`.
};

struct Node {
  std::vector<Arc> incoming;
  int distance = unreached;
  double rank[2] = {};  ///< Rounds read one and write the other.
};

struct Network {
  std::vector<Node> nodes;
  int farthest = 0;
};

FERRY_DESCRIBE(Arc, (from, ferry::one), share);
FERRY_DESCRIBE(Node, incoming, distance, rank);
FERRY_DESCRIBE(Network, nodes, farthest);

/// Reaches node `i` if an arc leads to it from a node at `distance`.
FERRY_HD void search(unsigned i, ferry::flat<Network>* network, int distance) {
  ferry::flat<Node>& node = network->nodes[i];
  if (node.distance != unreached) return;
  for (auto& arc : node.incoming) {
    if (atomic(arc.from->distance).load(relaxed) != distance) continue;
    atomic(node.distance).store(distance + 1, relaxed);
    atomic(network->farthest).store(distance + 1, relaxed);
    return;
  }
}

/// One round of PageRank, up to a common factor: dead ends need no care if the sum is scaled last.
FERRY_HD void gather_rank(unsigned i, ferry::flat<Network>* network, int round) {
  ferry::flat<Node>& node = network->nodes[i];
  double sum = 0;
  for (const auto& arc : node.incoming) sum += arc.share * arc.from->rank[round % 2];
  node.rank[1 - round % 2] = 1 + damping * sum;
}

std::vector<double> outgoing_weights(const EdgeList& list) {
  std::vector<double> weights(list.ids.size());
  for (const Edge& edge : list.edges) {
    if (edge.weight <= 0) {
      throw std::runtime_error("the edge " + std::to_string(list.ids[edge.source]) + " " +
                               std::to_string(list.ids[edge.target]) +
                               " has a weight of 0 or less; PageRank needs positive weights");
    }
    weights[edge.source] += edge.weight;
  }
  return weights;
}

Network connect(const EdgeList& list) {
  const std::vector<double> outgoing = outgoing_weights(list);
  Network network{std::vector<Node>(list.ids.size())};
  for (const auto& [source, target, weight] : list.edges) {
    network.nodes[target].incoming.push_back({&network.nodes[source], weight / outgoing[source]});
  }
  return network;
}

/// The reference: a search with a queue.
std::vector<int> reference_distances(const EdgeList& list, int start) {
  std::vector<std::vector<int>> targets(list.ids.size());
  for (const Edge& edge : list.edges) targets[edge.source].push_back(edge.target);
  std::vector<int> distances(list.ids.size(), unreached);
  std::vector<int> queue{start};
  distances[start] = 0;
  for (std::size_t head = 0; head < queue.size(); ++head) {
    for (const int target : targets[queue[head]]) {
      if (distances[target] != unreached) continue;
      distances[target] = distances[queue[head]] + 1;
      queue.push_back(target);
    }
  }
  return distances;
}

/// The reference: textbook power iteration, in which the rank of dead ends is spread evenly.
std::vector<double> reference_ranks(const EdgeList& list) {
  const std::vector<double> outgoing = outgoing_weights(list);
  const std::size_t count = list.ids.size();
  std::vector<double> ranks(count, 1.0 / count);
  for (int round = 0; round < rounds; ++round) {
    std::vector<double> next(count);
    for (const auto& [source, target, weight] : list.edges) {
      next[target] += damping * ranks[source] * weight / outgoing[source];
    }
    const double rest = 1 - std::reduce(next.begin(), next.end());
    for (std::size_t i = 0; i < count; ++i) ranks[i] = next[i] + rest / count;
  }
  return ranks;
}

void report_distances(const Network& network, const EdgeList& list, int start) {
  std::vector<int> distances;
  distances.reserve(network.nodes.size());
  for (const Node& node : network.nodes) distances.push_back(node.distance);
  std::printf("Nodes at each distance from node %" PRId64 ":", list.ids[start]);
  for (int distance = 0; distance <= network.farthest; ++distance) {
    std::printf(" %td", std::ranges::count(distances, distance));
  }
  std::printf("; %td unreached\n", std::ranges::count(distances, unreached));
  check(distances == reference_distances(list, start), "the distances");
}

void report_ranks(const Network& network, const EdgeList& list) {
  double total = 0;
  for (const Node& node : network.nodes) total += node.rank[0];
  const std::vector<double> expected = reference_ranks(list);
  std::vector<std::pair<double, std::int64_t>> ranking;
  double error = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    ranking.emplace_back(network.nodes[i].rank[0] / total, list.ids[i]);
    error += std::abs(ranking.back().first - expected[i]);
  }
  std::ranges::sort(ranking, std::greater{});
  ranking.resize(std::min<std::size_t>(ranking.size(), 5));
  std::printf("Highest PageRank:\n");
  for (const auto& [rank, id] : ranking) std::printf("  %.6f  node %" PRId64 "\n", rank, id);
  check(error < 1e-8, "the ranks");
}

int main(int argc, char** argv) {
  std::string file;
  int nodes = 10000;
  const std::vector<Flag> flags{
      {"file", &file, "An edge list. The search starts at its first edge's source"},
      {"--nodes", &nodes, "Nodes to generate if there is no file"}};
  return run(argc, argv, "Breadth-first search and PageRank.", flags, [&](bool gpu) {
    const EdgeList list = file.empty() ? generate_edge_list(nodes) : read_edge_list(file);
    std::printf("%zu nodes, %zu directed edges\n", list.ids.size(), list.edges.size());
    const int start = list.edges.front().source;
    Network network = connect(list);
    network.nodes[start].distance = 0;

    const Processor processor{gpu};
    processor.round_trip(network, [&](ferry::flat<Network>* root) {
      for (int distance = 0; distance <= processor.read(&root->farthest); ++distance) {
        processor.for_each<search>(list.ids.size(), root, distance);
      }
      for (int round = 0; round < rounds; ++round) {
        processor.for_each<gather_rank>(list.ids.size(), root, round);
      }
    });
    report_distances(network, list, start);
    report_ranks(network, list);
  });
}
