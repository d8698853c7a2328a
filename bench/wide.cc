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

constexpr int count = 250'000;

/// One array of 64 MiB among many small ones.
bins_workload one_huge() {
  auto lengths = uniform_lengths(count, 1, 8);
  lengths[count / 3] = 16 << 20;
  return {lengths, heap::in_order};
}

/// The share of arrays longer than n is 1 / n, up to a million items.
bins_workload power_law() {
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
  pooled_workload() : bins_workload(uniform_lengths(count, 1, 32), heap::one_pool) {}

  PooledTable root{pool, bins_workload::root.size, bins_workload::root.bins};
};

template <class Way>
void add_shape(group& group, const char* name, auto make) {
  add_round_trip<Way>(group.workload(name, make), {2, 1});
}

const registration wide("wide", "awkward shapes of 250,000 arrays or nodes", [](group& group) {
  add_shape<hand_bins>(group, "one-huge", one_huge);
  add_shape<hand_bins>(group, "power-law", power_law);
  add_shape<hand_bins>(group, "16-heaps", bins_shape{"", count, 1, 32, heap::many_threads});
  add_shape<hand_pool>(group, "own-pool", [] { return pooled_workload(); });
  add_shape<hand_pool>(group, "other-pool", bins_shape{"", count, 1, 32, heap::one_pool});
  add_shape<hand_rows<rows_workload<std::string>>>(
      group, "words", [] { return rows_workload<std::string>(count, 8); });
  add_shape<hand_list>(group, "list", [] { return tree_workload(linked_list(count)); });
  add_shape<hand_list>(group, "list-aged",
                       [] { return tree_workload(shuffled(linked_list(count))); });
  add_shape<hand_graph<Node>>(group, "ladder", [] { return tree_workload(ladder(count)); });
  add_shape<hand_graph<Node>>(group, "sharing",
                              [] { return tree_workload(shuffled(acyclic_graph(count, 1000))); });
});

}  // namespace
}  // namespace bench
