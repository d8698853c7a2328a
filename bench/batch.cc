// Batches of small graphs, from the file on the command line or else generated.

#include <ferry/cuda/check.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>
#include <vector>

#include "bench/baselines/copy_per_array.h"
#include "bench/ferry_ways.h"
#include "examples/graphs/generate.h"
#include "examples/graphs/read.h"

namespace examples {
FERRY_DESCRIBE(Graph, label, tags, row_start, neighbours);
}

namespace bench {
namespace {

using examples::Graph;
using ferry::detail::check;

constexpr std::array graph_arrays{&Graph::tags, &Graph::row_start, &Graph::neighbours};

void add_graph(checksum& sum, const auto& graph) {
  sum.add(graph.label);
  sum.add(graph.tags.data(), graph.tags.size());
  sum.add(graph.row_start.data(), graph.row_start.size());
  sum.add(graph.neighbours.data(), graph.neighbours.size());
}

/// The first `count` graphs, or all if there are fewer.
struct graphs_workload {
  explicit graphs_workload(std::size_t count)
      : root(graph_file().empty() ? examples::generate_graph_batch(4110)
                                  : examples::read_graph_batch(graph_file())) {
    root.resize(std::min(count, root.size()));
    for (const Graph& graph : root) {
      for (const auto array : graph_arrays) bytes += (1 + (graph.*array).size()) * sizeof(int);
    }
    expected = digest(root);
  }

  static std::uint64_t digest(const auto& graphs) {
    checksum sum;
    for (const auto& graph : graphs) add_graph(sum, graph);
    return sum.value();
  }

  std::vector<Graph> root;
  std::size_t bytes = 3 * sizeof(int);
  std::uint64_t expected;
};

/// A graph whose arrays are somewhere else.
struct graph_view {
  int label;
  std::span<const int> tags, row_start, neighbours;
};

/// A batch in compressed rows: where each graph starts, then all tags, rows and neighbours. Nodes
/// keep their numbers within each graph, so every array is one memcpy.
class hand_csr {
 public:
  explicit hand_csr(const graphs_workload& data) : graphs_(data.root) {}

  std::size_t flatten(mirror out) const {
    auto* starts = out.at<start>();
    start next{};
    for (const Graph& graph : graphs_) {
      *starts++ = {graph.label, next.node, next.edge};
      next.node += static_cast<int>(graph.tags.size());
      next.edge += static_cast<int>(graph.neighbours.size());
    }
    *starts = next;
    auto [tags, row_start, neighbours] = sections(out);
    for (const Graph& graph : graphs_) {
      tags = std::ranges::copy(graph.tags, tags).out;
      row_start = std::ranges::copy(graph.row_start, row_start).out;
      neighbours = std::ranges::copy(graph.neighbours, neighbours).out;
    }
    return reinterpret_cast<std::byte*>(neighbours) - out.host;
  }

  std::uint64_t digest(mirror in) const {
    const auto [tags, row_start, neighbours] = sections(in);
    checksum sum;
    for (std::size_t i = 0; i < graphs_.size(); ++i) {
      const start from = in.at<start>()[i], to = in.at<start>()[i + 1];
      add_graph(sum, graph_view{from.label,
                                {tags + from.node, tags + to.node},
                                {row_start + from.node + i, row_start + to.node + i + 1},
                                {neighbours + from.edge, neighbours + to.edge}});
    }
    return sum.value();
  }

 private:
  struct start {
    int label, node, edge;
  };

  std::array<int*, 3> sections(mirror buffer) const {
    const int nodes = buffer.at<start>()[graphs_.size()].node;
    int* const tags = buffer.at<int>((graphs_.size() + 1) * sizeof(start));
    return {tags, tags + nodes, tags + 2 * nodes + graphs_.size()};
  }

  std::span<const Graph> graphs_;
};

/// Sends each array by `send`, which returns its device address, and then the views of them all.
const graph_view* send_each_array(const std::vector<Graph>& graphs, auto&& send) {
  const auto copy = [&](const auto& values) {
    return std::span(send(values.data(), values.size()), values.size());
  };
  std::vector<graph_view> views;
  views.reserve(graphs.size());
  for (const Graph& graph : graphs) {
    views.push_back({graph.label, copy(graph.tags), copy(graph.row_start), copy(graph.neighbours)});
  }
  return copy(views).data();
}

void check_views(meter& meter, const graphs_workload& data, const graph_view* on_device) {
  const auto fetch = [](std::span<const int> array) {
    return fetch_array(array.data(), array.size());
  };
  checksum sum;
  for (const graph_view& view : fetch_array(on_device, data.root.size())) {
    add_graph(sum,
              Graph{view.label, fetch(view.tags), fetch(view.row_start), fetch(view.neighbours)});
  }
  meter.expect(sum.value() == data.expected);
}

void time_malloc_per_array(meter& meter, graphs_workload& data) {
  const auto send_into = [&](device_copies& copies) {
    return send_each_array(data.root, [&](auto* values, auto n) { return copies.add(values, n); });
  };
  meter.time([&] {
    device_copies copies;
    send_into(copies);
  });
  device_copies copies;
  check_views(meter, data, send_into(copies));
}

void time_copy_per_array(meter& meter, graphs_workload& data) {
  const staging slab(2 * data.bytes + data.root.size() * sizeof(graph_view));
  const graph_view* views = nullptr;
  meter.time([&] {
    std::byte* next = slab.device;
    views = send_each_array(data.root, [&]<class T>(const T* values, std::size_t count) {
      const std::size_t bytes = count * sizeof(T);
      check(cudaMemcpyAsync(next, values, bytes, cudaMemcpyHostToDevice, nullptr), "copying");
      return reinterpret_cast<const T*>(std::exchange(next, next + (bytes + 7) / 8 * 8));
    });
    check(cudaStreamSynchronize(nullptr), "waiting for copies");
  });
  check_views(meter, data, views);
}

void time_batch(meter& meter, graphs_workload& data) {
  ferry::batch batch;
  meter.time([&] {
    batch.clear();
    batch.add_each(data.root);
    const auto on_device = ferry::upload(batch);
  });
  auto on_device = ferry::upload(batch);
  for (Graph& graph : data.root) std::ranges::fill(graph.neighbours, 0);
  on_device.download();
  meter.expect(graphs_workload::digest(data.root) == data.expected);
}

const registration batch(
    "batch", "small graphs, generated unless a file is given", [](group& group) {
      if (!graph_file().empty()) group.title = std::filesystem::path(graph_file()).filename();
      for (const auto& [name, count] : {std::pair{"32", 32UL}, {"512", 512UL}, {"all", ~0UL}}) {
        const auto column =
            group.workload(name, [count = count] { return graphs_workload(count); });
        column.add("upload", "hand CSR", hand_upload<hand_csr>);
        column.add("upload", "cudaMalloc per array", time_malloc_per_array, on_gpu);
        column.add("upload", "copy per array", time_copy_per_array, on_gpu);
        column.add("upload", "floor", floor_up<hand_csr>, on_gpu);
        column.add("upload", "Ferry", ferry_upload{});
        column.add("upload", "Ferry, 1 thread", ferry_upload{1});
        column.add("upload", "Ferry, batch", time_batch, on_gpu);
      }
      group.ratios = {{"upload", "Ferry, batch", "hand CSR"},
                      {"upload", "cudaMalloc per array", "Ferry, batch"},
                      {"upload", "copy per array", "Ferry, batch"},
                      {"upload", "copy per array", "floor"}};
    });

}  // namespace
}  // namespace bench
