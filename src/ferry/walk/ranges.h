#pragma once

#include <ferry/walk/function_ref.h>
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

std::uintptr_t end_of(const table& records, const range& memory);

inline constexpr std::size_t most_cluster_tasks = 1024;

/// Calls `found(task, cluster)` for each set of two or more ranges that overlap, directly or through
/// others, in order of their starts. Ranges that only touch do not overlap. Calls with the same
/// `task`, which is below `most_cluster_tasks`, come from one thread.
void find_clusters(const table& records, function_ref<void(std::size_t, std::span<const range>)> found);

}  // namespace ferry::detail
