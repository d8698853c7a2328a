#pragma once

#include <ferry/walk/ranges.h>
#include <ferry/walk/table.h>

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry::detail {

/// Where some memory ends, and where the elements in use do. Those of a mere capacity are not read.
struct reach {
  auto operator<=>(const reach&) const = default;

  std::uintptr_t end = 0;
  std::uintptr_t filled = 0;
};

reach reach_of(const table& records, const range& member);

/// The record that has the most of something. Of equals, it is the first.
struct greatest {
  void offer(greatest other) {
    if (other.amount > amount || (other.amount == amount && other.record < record)) *this = other;
  }

  std::uint64_t amount;
  std::uint32_t record;
};

/// What decides the leader, or else the region, of blocks that overlap.
struct cluster_summary {
  bool has_leader() const { return of_leader == of_all; }

  reach of_all;
  std::uint32_t leader;  ///< The best of those that start first.
  reach of_leader;
  greatest element_size;
  greatest alignment;
  const layout* only_type;  ///< Null if there are several.
  bool pointer_free;
  std::uint8_t flow;
};

/// A large cluster takes the table's threads.
cluster_summary summarise(const table& records, std::span<const range> members);

// A large cluster is shared out in parts that do not depend on the threads.
inline constexpr std::size_t cluster_part = large_cluster / 4;

inline std::size_t parts_of(std::span<const range> members) {
  return (members.size() - 1) / cluster_part + 1;
}

/// Calls `visit(member)` on those of one part, whose records may be anywhere.
template <class Visit>
FERRY_INLINE void for_each_in_part(const table& records, std::span<const range> members,
                                   std::size_t part, Visit visit) {
  constexpr std::size_t ahead = 16;
  const std::size_t end = std::min((part + 1) * cluster_part, members.size());
  for (std::size_t i = part * cluster_part; i != end; ++i) {
    prefetch_record(records, members[std::min(i + ahead, end - 1)]);
    visit(members[i]);
  }
}

}  // namespace ferry::detail
