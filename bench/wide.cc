// Awkward shapes, beside sensible one-thread code that knows each shape.

#include <algorithm>
#include <random>
#include <span>
#include <string>

#include "bench/baselines/bins_by_hand.h"
#include "bench/baselines/containers_by_hand.h"
#include "bench/baselines/nodes_by_hand.h"
#include "bench/ferry_ways.h"

namespace bench {
namespace {

/// Small arrays, and one that has most of the items.
bins_workload one_huge(int count) {
  auto lengths = uniform_lengths(count, 1, 8);
  lengths[count / 3] = std::min(67 * count, 300'000'000);
  return {lengths, heap::in_order};
}

/// The share of arrays longer than n is 1 / n, up to a million items.
bins_workload power_law(int count) {
  std::mt19937 random;
  std::vector<int> lengths(count);
  for (int& length : lengths) {
    length = static_cast<int>(1 / std::uniform_real_distribution(1e-6, 1.0)(random));
  }
  return {lengths, heap::shuffled};
}

/// A table that also has, as a member, the pool that its arrays are slices of.
struct PooledTable {
  std::span<std::uint32_t> pool;
  int size;
  Bin* bins;
};
FERRY_DESCRIBE(PooledTable, pool, size, (bins, ferry::array(self.size)));

struct pooled_workload : bins_workload {
  explicit pooled_workload(int count)
      : bins_workload(uniform_lengths(count, 1, 32), heap::one_pool) {}

  PooledTable root{pool, bins_workload::root.size, bins_workload::root.bins};
};

void add_shapes(group& group, int count, std::initializer_list<unsigned> limits) {
  const auto column = [&](const char* name, auto make) {
    return group.workload(name, [=] { return make(count); });
  };
  const auto bins = [](heap placement) {
    return [=](int n) { return bins_workload(uniform_lengths(n, 1, 32), placement); };
  };
  const auto nodes = [](auto shape) { return [=](int n) { return tree_workload(shape(n)); }; };
  const auto aged_list = [](int n) { return shuffled(linked_list(n)); };
  const auto sharing = [](int n) { return shuffled(acyclic_graph(n, std::min(n / 10, 1000))); };
  using words = rows_workload<std::string>;

  add_round_trip<hand_bins>(column("one-huge", one_huge), limits);
  add_round_trip<hand_bins>(column("power-law", power_law), limits);
  add_round_trip<hand_bins>(column("16-heaps", bins(heap::many_threads)), limits);
  add_round_trip<hand_pool>(column("own-pool", [](int n) { return pooled_workload(n); }), limits);
  add_round_trip<hand_pool>(column("other-pool", bins(heap::one_pool)), limits);
  add_round_trip<hand_rows<words>>(column("words", [](int n) { return words(n, 8); }), limits);
  add_round_trip<hand_list>(column("list", nodes(linked_list)), limits);
  add_round_trip<hand_list>(column("list-aged", nodes(aged_list)), limits);
  add_round_trip<hand_graph<Node>>(column("ladder", nodes(ladder)), limits);
  add_round_trip<hand_graph<Node>>(column("sharing", nodes(sharing)), limits);
}

const registration small("wide-small", "awkward shapes of 100 arrays or nodes",
                         [](group& group) { add_shapes(group, 100, {}); });
const registration large("wide-large", "awkward shapes of 250,000 arrays or nodes",
                         [](group& group) { add_shapes(group, 250'000, {2, 1}); });
const registration huge("wide-huge", "awkward shapes of 25 million arrays or nodes",
                        [](group& group) { add_shapes(group, 25'000'000, {}); });

}  // namespace
}  // namespace bench
