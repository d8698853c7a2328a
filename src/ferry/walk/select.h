#pragma once

#include <ferry/base/branchless.h>
#include <ferry/format/config.h>
#include <ferry/walk/table.h>

#include <algorithm>
#include <cstdint>
#include <span>

// In a tree every other link is null, at random. Passes first list the records that concern them,
// without a branch, which is several times quicker than mispredicting one for each.

namespace ferry::detail {

inline constexpr std::uint32_t select_length = 128;

inline constexpr auto is_placed = [](const block& record) { return record.state == state::placed; };
inline constexpr auto is_walked = [](const block& record) { return record.walked(); };

/// Calls `visit(group)` with the indexes in `range` whose records pass `test`, in order.
template <class Test, class Visit>
FERRY_INLINE void select_groups(const table& records, wave range, Test test, Visit visit) {
  const block* const all = records.records.data();
  for (std::uint32_t i = range.first; i != range.last;) {
    std::uint32_t group[select_length];
    std::uint32_t size = 0;
    for (const std::uint32_t end = i + std::min(select_length, range.last - i); i != end; ++i) {
      __builtin_prefetch(all + i + select_length);
      group[size] = i;
      size += test(all[i]) ? 1 : 0;
    }
    visit(std::span<const std::uint32_t>(group, size));
  }
}

/// The same, one index at a time.
template <class Test, class Visit>
FERRY_INLINE void select(const table& records, wave range, Test test, Visit visit) {
  select_groups(records, range, test,
                [&](std::span<const std::uint32_t> group) FERRY_INLINE_LAMBDA {
                  for (const std::uint32_t i : group) visit(i);
                });
}

/// `select` with its table and test, as what a `partition` goes over.
template <class Test>
auto records_where(const table& records, Test test) {
  return [&records, test](wave range, auto visit)
             FERRY_INLINE_LAMBDA { select(records, range, test, visit); };
}

/// Every index, for a partition over something other than records.
inline constexpr auto every_index = [](wave range, auto visit) {
  for (std::uint32_t i = range.first; i != range.last; ++i) visit(i);
};

}  // namespace ferry::detail
