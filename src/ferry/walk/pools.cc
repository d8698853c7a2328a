#include <ferry/base/copy.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/pools.h>
#include <ferry/walk/ranges.h>

#include <algorithm>
#include <functional>

namespace ferry::detail {
namespace {

bool may_be_pool(const block& record) {
  return record.state == state::placed && has_memory(record) && record.type().dense &&
         record.spare == 0 && record.site().storage <= storage::sequence;
}

}  // namespace

pool_finder::pool_finder(const table& records) : table_(records) {
  for (std::uint32_t i = 1; i < std::min(records.size(), most_records); ++i) {
    if (may_be_pool(records[i])) candidates_.push_back(i);
  }
  std::ranges::sort(candidates_, {}, [&](std::uint16_t i) { return records[i].address; });
}

/// The pool that all of a slot's leaves are whole elements of, or else 0.
std::uint16_t pool_finder::pool_of(const sheet& part, std::size_t slot) const {
  const detail::slot& member = part.type->slots[slot];
  if (member.site->storage > storage::span || (part.growable >> slot & 1) != 0) return 0;
  const std::size_t step = part.type->slots.size();
  const std::size_t end = part.children.last - table_.size();
  std::size_t first = part.children.first - table_.size() + slot;
  while (first < end && table_.leaves[first].count() == 0) first += step;
  if (first >= end) return 0;
  const auto after = std::ranges::upper_bound(candidates_, table_.leaves[first].address(), {},
                                              [&](std::uint16_t i) { return table_[i].address; });
  if (after == candidates_.begin()) return 0;

  const block& pool = table_[after[-1]];
  if (&pool.type() != member.site->target || !pool.has(flow_below(part.flow, member, *member.site)))
    return 0;
  bool is_inside = true;
  with_size(pool.type().size[host_geometry], [&, room = pool.count](auto size) FERRY_INLINE_LAMBDA {
    const auto start = reinterpret_cast<std::uintptr_t>(pool.address);
    for (std::size_t i = first; is_inside && i < end; i += step) {
      const std::uint64_t count = table_.sizes_of_leaf(i).count;
      const std::uint64_t distance =
          reinterpret_cast<std::uintptr_t>(table_.leaves[i].address()) - start;
      is_inside = count == 0 || (distance % size == 0 && distance / size < room &&
                                 count <= room - distance / size);
    }
  });
  return is_inside ? after[-1] : 0;
}

void pool_finder::assign(sheet& part) const {
  for (std::size_t s = 0; !candidates_.empty() && s != part.type->slots.size(); ++s) {
    part.pools[s] = pool_of(part, s);
    part.has_pools |= part.pools[s] != 0;
  }
}

void note_pools(table& records) {
  for (const sheet& part : records.sheets) {
    if (!part.has_pools) continue;
    records.is_shared = true;
    for (const std::uint16_t pool : part.pools) {
      if (pool != 0) records[pool].flags |= block::contested;
    }
  }
}

bool has_only_pools(const table& records) {
  if (records.sheets.empty() || records.aliases.empty() || records.aliases_have_slots) return false;
  const std::uint32_t first_leaf = records.sheets[0].children.first;
  return std::ranges::all_of(records.aliases, [&](alias next) {
    return next.record >= first_leaf &&
           next.leader < std::min(first_leaf, pool_finder::most_records);
  });
}

}  // namespace ferry::detail
