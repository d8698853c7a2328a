// The last step of a walk: the slots of nodes.

#include <ferry/base/parallel.h>
#include <ferry/walk/find_nodes.h>
#include <ferry/walk/seeds.h>
#include <ferry/walk/walker.h>

#include <functional>
#include <utility>

namespace ferry::detail {

/// Records can follow only records, so sheets keep leaves only if the nodes need none.
void walker::expand_sheets_and_nodes() {
  raw_vector<std::uint32_t> seeds = list_seeds(table_);
  const bool has_graph = !seeds.empty() && mode_.keeps_nodes && can_be_one_graph(table_, seeds);
  expand_sheets(mode_.keeps_leaves && (seeds.empty() || has_graph));
  if (seeds.empty() || has_stopped_) return;
  table_.nodes_begin = table_.full_size();
  if (has_graph) {
    start_graph(table_, std::move(seeds));
    has_stopped_ = !find_nodes(table_, first_, mode_.nodes, mode_.seen);
  } else {
    expand_seeds(seeds);
    expand_records(false);
  }
}

/// Gives their slots records.
void walker::expand_seeds(std::span<const std::uint32_t> seeds) {
  constexpr std::size_t grain = 512;
  std::uint32_t end = table_.size();
  for (const std::uint32_t seed : seeds) {
    const std::size_t slots = table_[seed].type().slots.size();
    spend(slots, seed);
    table_[seed].link = std::exchange(end, end + slots);
  }
  extend(end - table_.size());
  run_ranges(table_.threads, seeds.size(), grain, [&](std::size_t first, std::size_t last) {
    expander mine = make_expander();
    row_queue queue(table_, std::ref(mine));
    for (const std::uint32_t seed : seeds.subspan(first, last - first))
      queue.add(seed, 0, 1, table_[seed].link);
    queue.flush();
    take_results(mine);
  });
}

}  // namespace ferry::detail
