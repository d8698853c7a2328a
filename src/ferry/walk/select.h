#pragma once

#include <ferry/base/branchless.h>
#include <ferry/base/parallel.h>
#include <ferry/format/config.h>
#include <ferry/walk/table.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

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

/// What `list(index, found)` appends to `found` for the records in `range` that pass `test`, in
/// order. It works on many threads.
template <class Item, class Test, class List>
raw_vector<Item> list_from(const table& records, wave range, Test test, List list) {
  constexpr std::size_t grain = 4096;
  const std::size_t size = range.last - range.first;
  const std::size_t tasks = tasks_for(size / grain, records.threads);
  const auto list_part = [&](std::size_t task) {
    const auto start = [&](std::size_t t) {
      return static_cast<std::uint32_t>(range.first + size * t / tasks);
    };
    raw_vector<Item> found;
    select(records, {start(task), start(task + 1)}, test,
           [&](std::uint32_t i) FERRY_INLINE_LAMBDA { list(i, found); });
    return found;
  };
  if (tasks == 1) return list_part(0);
  std::vector<raw_vector<Item>> parts(tasks);
  run_tasks(records.threads, tasks, [&](std::size_t task) { parts[task] = list_part(task); });
  std::vector<std::size_t> starts(tasks + 1);
  for (std::size_t t = 0; t != tasks; ++t) starts[t + 1] = starts[t] + parts[t].size();
  raw_vector<Item> all;
  all.resize(starts.back());
  run_tasks(all.size() > 4 * grain ? records.threads : 1, tasks,
            [&](std::size_t t) { std::ranges::copy(parts[t], all.begin() + starts[t]); });
  return all;
}

/// The indexes in `range` of the placed records that pass `test`.
template <class Test>
raw_vector<std::uint32_t> list_placed(const table& records, wave range, Test test) {
  return list_from<std::uint32_t>(records, range, is_placed, [&](std::uint32_t i, auto& found) {
    if (test(i)) found.push_back(i);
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
