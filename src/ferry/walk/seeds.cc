#include <ferry/base/parallel.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/seeds.h>
#include <ferry/walk/select.h>

#include <algorithm>
#include <atomic>
#include <memory>
#include <utility>
#include <vector>

namespace ferry::detail {
namespace {

constexpr std::size_t grain = 4096;

/// All the slots of a node travel alike.
std::uint8_t flow_below_seed(const block& seed) {
  const slot& first = seed.type().slots[0];
  return flow_below(seed.flags, first, *first.site);
}

/// Calls `visit(number, record)` on each seed, on many threads.
template <class Visit>
void for_each_seed(const table& records, std::span<const std::uint32_t> seeds, Visit visit) {
  run_ranges(records.threads, seeds.size(), grain, [&](std::size_t first, std::size_t last) {
    for (; first != last; ++first) visit(first + 1, records[seeds[first]]);
  });
}

}  // namespace

raw_vector<std::uint32_t> list_seeds(const table& records) {
  return list_placed(records, {0, records.size()},
                     [&](std::uint32_t i) { return is_seed(records, records[i]); });
}

bool can_be_one_graph(const table& records, std::span<const std::uint32_t> seeds) {
  const block& model = records[seeds[0]];
  std::atomic<bool> are_alike = true;
  for_each_seed(records, seeds, [&](std::size_t, const block& seed) {
    if (&seed.type() != &model.type() || flow_below_seed(seed) != flow_below_seed(model))
      are_alike.store(false, std::memory_order_relaxed);
  });
  return are_alike;
}

void start_graph(table& records, raw_vector<std::uint32_t> seeds) {
  node_graph& graph = *(records.nodes = std::make_unique<node_graph>());
  graph.type = &records[seeds[0]].type();
  graph.flow = flow_below_seed(records[seeds[0]]);
  graph.seeds = std::move(seeds);
  graph.addresses.reserve(graph.seeds.size() + std::size_t{2} * node_graph::lookahead);
  graph.addresses.resize(graph.seeds.size() + 1);
  graph.addresses[0] = nullptr;
  for_each_seed(records, graph.seeds, [&](std::size_t number, block& seed) {
    graph.addresses[number] = seed.address;
    seed.link = records.nodes_begin + (number - 1) * graph.type->slots.size();
  });
  records.uniform_flow &= graph.flow == block::flow;
}

void place_seeds(table& records) {
  node_graph& graph = *records.nodes;
  graph.seed_offsets.resize(graph.seeds.size());
  for_each_seed(records, graph.seeds, [&](std::size_t number, const block& seed) {
    graph.seed_offsets[number - 1] = seed.offset;
  });
}

}  // namespace ferry::detail
