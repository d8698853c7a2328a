// Rank 0 packs batches of graphs. The other ranks verify them, count each graph's triangles where
// the message landed, and send the same bytes back.
//
//   mpirun -n 4 graph_batches --graphs 20000 --batch 500

#include <ferry/ferry.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iterator>
#include <print>
#include <span>
#include <stdexcept>
#include <vector>

#include "examples/graphs/generate.h"
#include "examples/mpi/message.h"

namespace examples {

FERRY_DESCRIBE(Graph, label, tags, row_start, neighbours);

struct Batch {
  std::vector<Graph> graphs;
  std::vector<int> triangles;  ///< One for each graph.
};
FERRY_DESCRIBE(Batch, graphs, triangles);

namespace {

/// A node's neighbours, in a `Graph` or a `ferry::flat<Graph>`. Verification covers what the
/// description says. That one member's values index another is the program's to check.
template <class AnyGraph>
std::span<const int> neighbours_of(const AnyGraph& graph, int node) {
  if (node >= 0 && node + std::size_t{1} < graph.row_start.size()) {
    const std::size_t first = graph.row_start[node];
    const std::size_t last = graph.row_start[node + 1];
    if (first <= last && last <= graph.neighbours.size()) {
      return {graph.neighbours.data() + first, last - first};
    }
  }
  throw std::runtime_error("a graph's rows do not match its nodes");
}

template <class AnyGraph>
int count_triangles(const AnyGraph& graph) {
  int count = 0;
  for (int a = 0; a < std::ssize(graph.tags); ++a) {
    const auto around_a = neighbours_of(graph, a);
    for (const int b : around_a) {
      for (const int c : neighbours_of(graph, b)) {
        if (a < b && b < c) count += std::ranges::count(around_a, c);
      }
    }
  }
  return count;
}

/// Works until an empty message arrives.
void work() {
  for (Message message = receive(0); !message.bytes().empty(); message = receive(0)) {
    const auto opened = ferry::open<Batch>(message.bytes());
    ferry::flat<Batch>& batch = *opened.root();
    if (batch.triangles.size() != batch.graphs.size()) {
      throw std::runtime_error("a batch has no room for its results");
    }
    std::transform(batch.graphs.begin(), batch.graphs.end(), batch.triangles.begin(),
                   count_triangles<ferry::flat<Graph>>);
    send(opened.bytes(), 0);
  }
}

/// Deals one batch to each worker at a time, and returns the graphs with their results.
Batch deal(std::span<const Graph> graphs, std::size_t batch_size, int ranks) {
  Batch all;
  while (!graphs.empty()) {
    int busy = 1;
    for (; busy != ranks && !graphs.empty(); ++busy) {
      const auto share = graphs.first(std::min(batch_size, graphs.size()));
      graphs = graphs.subspan(share.size());
      const Batch batch{{share.begin(), share.end()}, std::vector<int>(share.size())};
      const auto packed = ferry::pack(batch);
      send(packed.bytes(), busy);
    }
    for (int worker = 1; worker != busy; ++worker) {
      const Message reply = receive(worker);
      Batch batch;
      ferry::open<Batch>(reply.bytes()).unpack(batch);
      std::ranges::move(batch.graphs, std::back_inserter(all.graphs));
      std::ranges::copy(batch.triangles, std::back_inserter(all.triangles));
    }
  }
  for (int worker = 1; worker != ranks; ++worker) send({}, worker);
  return all;
}

void lead(int count, int batch_size, int ranks) {
  const std::vector<Graph> graphs = generate_graph_batch(count);
  const Batch returned = deal(graphs, batch_size, ranks);
  if (returned.graphs != graphs ||
      !std::ranges::equal(returned.triangles, graphs, {}, {}, count_triangles<Graph>)) {
    throw std::runtime_error("the results differ from rank 0's own");
  }
  long long triangles = 0;
  for (const int found : returned.triangles) triangles += found;
  std::println("{} workers found {} triangles in {} graphs, as rank 0 does alone.", ranks - 1,
               triangles, count);
}

int run_rank(int argc, char** argv, int rank, int ranks) {
  int graphs = 20'000;
  int batch = 500;
  CLI::App app("Counts the triangles of many graphs on several MPI ranks.");
  app.option_defaults()->always_capture_default();
  const auto range = CLI::Range(1, 100'000'000).description("");
  app.add_option("--graphs", graphs, "How many graphs to generate")->check(range);
  app.add_option("--batch", batch, "How many go in one message")->check(range);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return rank == 0 ? app.exit(error) : 0;
  }
  if (ranks < 2)
    throw std::runtime_error("there are no workers; start it with `mpirun -n 2` or more");
  if (rank == 0) {
    lead(graphs, batch, ranks);
  } else {
    work();
  }
  return 0;
}

}  // namespace
}  // namespace examples

int main(int argc, char** argv) { return examples::run_ranks(argc, argv, examples::run_rank); }
