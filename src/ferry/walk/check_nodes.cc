#include <ferry/base/parallel.h>
#include <ferry/walk/bools.h>
#include <ferry/walk/check_nodes.h>
#include <ferry/walk/expander.h>
#include <ferry/walk/nodes.h>
#include <ferry/walk/ranges.h>
#include <ferry/walk/run_marker.h>

#include <algorithm>
#include <atomic>

namespace ferry::detail {

bool mark_nodes(const table& records, wave nodes, footprint& seen) {
  // Each round's queues take a megabyte, which is a small share of what as many nodes do.
  constexpr std::uint32_t round = footprint::round_size / 8;
  const layout& type = *records.nodes->type;
  const geometry in = records.side.geometry();
  const bool checks_bools = records.side.what != side::host && !type.bools.empty();
  std::atomic<bool> is_sound = true;
  const auto mark = [&, size = type.size[in]](wave part) {
    const std::span all(&records.nodes->addresses[part.first], part.last - part.first);
    mark_blocks(seen.mine(), all.size(), std::min(size, smallest_allocation),
                [&](std::size_t count, auto visit) FERRY_INLINE_LAMBDA {
                  for (const std::byte* const node : all.first(count)) visit(node, size);
                });
    for (const std::byte* const node : all.first(checks_bools ? all.size() : 0)) {
      if (first_bad_bool(type, in, node, 0, 1) == 0) is_sound = false;
    }
  };
  while (nodes.first != nodes.last) {
    const wave next{nodes.first, nodes.first + std::min(round, nodes.last - nodes.first)};
    share_nodes(records, next, mark);
    if (!seen.settle()) return false;
    nodes.first = next.last;
  }
  return is_sound;
}

bool unmarked_records_are_clear(const table& records, const footprint& seen,
                                bool are_all_unmarked) {
  std::atomic<bool> are_clear = true;
  run_ranges(records.threads, records.size(), 2048, [&](std::size_t first, std::size_t last) {
    for_each_range(records, {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last)},
                   [&](std::uintptr_t begin, std::uint64_t bytes, std::uint32_t i) {
                     if ((are_all_unmarked || !needs_visit(records[i].type(), records.side)) &&
                         seen.touches({begin, begin + bytes})) {
                       are_clear = false;
                     }
                   });
  });
  return are_clear;
}

}  // namespace ferry::detail
