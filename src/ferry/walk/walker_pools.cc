// Finds pools, and the arrays whose pointers all lead into them.

#include <ferry/walk/flow.h>
#include <ferry/walk/sheets.h>
#include <ferry/walk/walker.h>

#include <algorithm>
#include <atomic>
#include <utility>

namespace ferry::detail {
namespace {

/// Whether one slot of some elements of a record is null, empty or pooled in each.
bool are_pooled(const table& records, const pool_set& pools, std::uint32_t index,
                const slot& member, std::uint64_t first, std::uint64_t last) {
  const block& record = records[index];
  const layout& target = *member.site->target;
  const std::uint64_t size = record.type().size[records.side.geometry()];
  const std::uint8_t flow = flow_below(record.flags, member, *member.site);
  reader slots(records);
  pool_finder find(pools);
  column found;
  for (; first < last; first += column_length) {
    const frame start{record.address + first * size, &record.type(), first, index};
    const std::size_t count = std::min<std::uint64_t>(column_length, last - first);
    if (!slots.read_column({{&start, 1}, count, size}, member, found) || found.alignment != 1)
      return false;
    for (std::size_t i = 0; i != count; ++i) {
      if (found.count[i] != 0 && find(target, flow, found.address[i], found.count[i]) == nullptr)
        return false;
    }
  }
  return true;
}

/// Whether all of a record's slots that do not lead to plain arrays are so.
bool ends_in_pools(const table& records, const pool_set& pools, std::uint32_t index) {
  const std::span<const slot> slots = records[index].type().slots;
  const auto is_hopeful = [&](const slot& member) {
    return leads_to_leaf(member, records.side) || pools.serves(*member.site);
  };
  std::atomic<bool> are_all = std::ranges::all_of(slots, is_hopeful);
  const std::uint64_t count = are_all ? records[index].count : 0;
  run_ranges(records.threads, count, wide, [&](std::uint64_t first, std::uint64_t last) {
    for (; first < last && are_all.load(std::memory_order_relaxed); first += longest_sheet) {
      const std::uint64_t end = std::min(first + longest_sheet, last);
      for (const slot& member : slots) {
        if (!leads_to_leaf(member, records.side) &&
            !are_pooled(records, pools, index, member, first, end))
          are_all = false;
      }
    }
  });
  return are_all;
}

}  // namespace

/// Moves on to the next level, which is whole, and takes its pools.
void walker::find_pools(expander& alone) {
  level_ = {level_.last, table_.size()};
  const std::span<const std::uint32_t> found = pools_.add_level(level_.first);
  if (std::exchange(is_level_unnoted_, false)) {
    for (std::uint32_t i = level_.first; i != level_.last; ++i) {
      alone.look_for_pool(i);
      alone.note(i);
    }
  }
  for (const std::uint32_t i : found) {
    if (!may_end_in_pools(table_, table_[i]) || !ends_in_pools(table_, pools_, i)) continue;
    table_[i].flags |= block::ends_in_pools;
    deferred_.push_back(i);
  }
}

}  // namespace ferry::detail
