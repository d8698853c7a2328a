#include <algorithm>
#include <string>
#include <utility>

#include "examples/graphs/read.h"
#include "examples/graphs/rows.h"

namespace examples {
namespace {

void next_row(Rows& rows, const char* what, int index, int count) {
  if (rows.next()) return;
  rows.fail("the file ends after " + std::to_string(index) + " of " + std::to_string(count) + what,
            "restore the rest, or correct the count");
}

void read_node(const Rows& rows, int nodes, Graph& graph) {
  graph.tags.push_back(rows.number<int>(0, "the node's tag"));
  const std::size_t end = std::size_t{2} + rows.natural(1, "the node's degree");
  for (std::size_t column = 2; column < end; ++column) {
    const int neighbour = rows.natural(column, "a neighbour");
    if (neighbour >= nodes) {
      rows.fail("neighbour " + std::to_string(neighbour) + " is not in a graph of " +
                    std::to_string(nodes) + " nodes",
                "count each graph's nodes from 0");
    }
    graph.neighbours.push_back(neighbour);
  }
  for (std::size_t column = end; column < rows.fields().size(); ++column) {
    rows.number<double>(column, "a feature");
  }
  graph.row_start.push_back(static_cast<int>(graph.neighbours.size()));
}

/// A list with one end of an edge missing would be taken for a different undirected graph.
void check_undirected(const Rows& rows, const Graph& graph) {
  std::vector<std::pair<int, int>> edges;
  for (int a = 0; a < std::ssize(graph.tags); ++a) {
    for (int i = graph.row_start[a]; i < graph.row_start[a + 1]; ++i)
      edges.emplace_back(a, graph.neighbours[i]);
  }
  std::ranges::sort(edges);
  for (const auto& [a, b] : edges) {
    if (std::ranges::binary_search(edges, std::pair(b, a))) continue;
    rows.fail("node " + std::to_string(a) + " lists node " + std::to_string(b) +
                  ", which does not list it, in the graph that ends here",
              "list each edge at both its ends");
  }
}

Graph read_graph(Rows& rows) {
  if (rows.fields().size() != 2) {
    rows.fail("a graph must start with the line \"nodes label\"",
              "check this line, and the number of nodes of the graph before");
  }
  const int nodes = rows.natural(0, "the number of nodes");
  Graph graph;
  graph.label = rows.number<int>(1, "the graph's label");
  for (int node = 0; node < nodes; ++node) {
    next_row(rows, " nodes", node, nodes);
    read_node(rows, nodes, graph);
  }
  check_undirected(rows, graph);
  return graph;
}

}  // namespace

std::vector<Graph> read_graph_batch(std::istream& text, const std::string& name) {
  Rows rows(text, name);
  if (!rows.next() || rows.fields().size() != 1) {
    rows.fail("this is not a batch of graphs", "start the file with the number of graphs alone");
  }
  const int count = rows.natural(0, "the number of graphs");
  std::vector<Graph> graphs;
  for (int index = 0; index < count; ++index) {
    next_row(rows, " graphs", index, count);
    graphs.push_back(read_graph(rows));
  }
  if (rows.next()) {
    rows.fail("there is more after the last graph", "correct the number of graphs at the top");
  }
  return graphs;
}

std::vector<Graph> read_graph_batch(const std::filesystem::path& file) {
  std::ifstream text = open_file(file);
  return read_graph_batch(text, file);
}

}  // namespace examples
