#pragma once

#include <ferry/base/copy.h>
#include <ferry/base/function_ref.h>
#include <ferry/walk/locate.h>
#include <ferry/walk/select.h>
#include <ferry/walk/table.h>

#include <cstdint>
#include <span>

// Finds blocks whose memory overlaps, without a hash map per pointer.

namespace ferry::detail {

/// The memory of one record's block.
struct range {
  std::uintptr_t begin;
  std::uint32_t record;
  std::uint32_t short_size;  ///< Its size, or the largest value if it is no smaller than that.
};

/// What lies inside its holder has no memory of its own.
inline constexpr auto has_memory = [](const block& record) {
  return both(record.walked(), !record.has(block::embedded));
};

FERRY_INLINE std::uint64_t bytes_of(const table& records, const block& record) {
  const site& how = record.site();
  const std::uint64_t size = how.target->size[records.side.geometry()];
  if (record.spare == 0 && how.storage != storage::gathered) [[likely]] {
    return (record.count + (how.terminated ? 1 : 0)) * size;
  }
  if (records.side.what == side::host && how.storage == storage::gathered) return 0;
  return memory_of(record, records.side).count * size;
}

/// Calls `visit(begin, bytes, record)` on each block that has memory of its own.
template <class Visit>
FERRY_INLINE void for_each_range(const table& records, wave part, Visit visit) {
  select(records, part, has_memory, [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
    const std::uint64_t bytes = bytes_of(records, records[i]);
    if (bytes != 0) visit(reinterpret_cast<std::uintptr_t>(records[i].address), bytes, i);
  });
}

std::uintptr_t end_of(const table& records, const range& memory);

/// Asks for the record of a range, to write it.
FERRY_INLINE void prefetch_record(const table& records, const range& memory) {
  const auto* const record = reinterpret_cast<const std::byte*>(&records[memory.record]);
  prefetch_at<true>(record, 0);
  prefetch_at<true>(record, sizeof(block) - 1);
}

using cluster_sink = function_ref<void(std::size_t, std::span<const range>)>;

inline constexpr std::size_t large_cluster = 8192;

/// Calls `found(task, cluster)` for each set of two or more ranges that overlap, directly or
/// through others, in order of their starts. Ranges that only touch do not overlap. Calls with the
/// same `task`, which is below `most_buckets`, come from one thread. A `large_cluster` comes
/// last, outside `run_tasks`.
void find_clusters(const table& records, cluster_sink found);

}  // namespace ferry::detail
