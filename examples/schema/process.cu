// Reads a FlatBuffer of either schema in schemas/, changes it in a kernel, and writes it back.
// Whatever wrote the file, nothing is converted on the way. json_round_trip.sh shows it with flatc.

#include <ferry/schema/cuda.h>

#include <cstdint>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

#include "examples/common/program.h"
#include "graph_ferry.h"
#include "histogram_ferry.h"

namespace {

namespace wire = ferry::schemas::wire;
using bytes = std::vector<char>;

/// Sorts a bin's items, and stores their sum.
FERRY_HD bool finish(wire::Bin* bin) {
  std::uint64_t total = 0;
  if (auto* items = bin->mutable_items()) {
    for (unsigned i = 0; i < items->size(); ++i) {
      const std::uint32_t item = items->Get(i);
      unsigned at = i;
      for (; at > 0 && items->Get(at - 1) > item; --at) (*items)[at] = (*items)[at - 1];
      (*items)[at] = item;
      total += item;
    }
  }
  return bin->mutate_total(total);
}

/// Stores the sum of a node's weights, and scales them to add up to 1.
FERRY_HD bool finish(wire::Node* node) {
  float strength = 0;
  if (auto* edges = node->mutable_edges()) {
    for (const wire::Edge* edge : *edges) strength += edge->weight();
    for (wire::Edge* edge : *edges)
      edge->mutate_weight(strength != 0 ? edge->weight() / strength : 0);
  }
  return node->mutate_strength(strength);
}

FERRY_HD auto* parts(wire::Histogram* histogram) { return histogram->mutable_bins(); }
FERRY_HD auto* parts(wire::Graph* graph) { return graph->mutable_nodes(); }

/// A kernel need not look at what `mutate_` returns: the download reports a write that failed.
template <class Root>
__global__ void finish_all(Root* root) {
  auto* all = parts(root);
  if (all == nullptr) return;
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < all->size();
       i += gridDim.x * blockDim.x) {
    finish((*all)[i]);
  }
}

template <class Root>
void process(bytes& buffer, bool gpu) {
  if (gpu) {
    auto on_gpu = ferry::upload_wire<Root>(buffer);
    finish_all<<<256, 128>>>(on_gpu.root());
    ferry::detail::check(cudaGetLastError(), "launching the kernel");
    on_gpu.download(buffer);
  } else if (auto* all = parts(ferry::open_wire<Root>(buffer))) {
    for (unsigned i = 0; i < all->size(); ++i) {
      if (finish((*all)[i])) continue;
      throw std::runtime_error("element " + std::to_string(i) +
                               " omits the field for its result; put that in the JSON, and give "
                               "flatc --force-defaults");
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::string input;
  std::string output;
  const auto body = [&](bool gpu) {
    if (output.empty()) throw std::runtime_error("name an input file and an output file");
    std::ifstream in(input, std::ios::binary);
    if (!in) throw std::runtime_error("cannot read " + input);
    bytes buffer(std::istreambuf_iterator<char>(in), {});

    if (buffer.size() >= 8 && wire::GraphBufferHasIdentifier(buffer.data())) {
      process<wire::Graph>(buffer, gpu);
    } else {
      process<wire::Histogram>(buffer, gpu);
    }

    std::ofstream out(output, std::ios::binary);
    out.write(buffer.data(), std::ssize(buffer)).flush();
    if (!out) throw std::runtime_error("cannot write " + output);
  };
  return examples::run(argc, argv,
                       "Sorts and sums a histogram's bins, or normalises a graph's weights.",
                       {{"input", &input, "A FlatBuffer of schemas/histogram.fbs or graph.fbs"},
                        {"output", &output, "Where to write the changed buffer"}},
                       body);
}
