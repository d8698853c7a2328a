#pragma once

#include <ferry/walk/ranges.h>
#include <ferry/walk/table.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <vector>

namespace ferry::detail {

/// A new region, and those of its finder's aliases that lie in it. If it has slots it must be
/// walked before it can have any.
struct region {
  block record;
  std::size_t first_alias;
  std::size_t last_alias;
  std::uint32_t index = 0;  ///< In the table, once it is there.
};

struct findings {
  raw_vector<alias> aliases;
  std::vector<region> regions;
  bool aliases_have_slots = false;
  bool rules_may_differ = false;
};

/// Two records that cannot share their memory. They get their names only once the threads have
/// joined, because a path reads the records of other clusters.
struct bad_overlap : std::exception {
  bad_overlap(std::uint32_t a, std::uint32_t b, const char* why)
      : earlier(std::min(a, b)), later(std::max(a, b)), how(why) {}

  std::uint32_t earlier;
  std::uint32_t later;
  const char* how;
};

/// Gives blocks that overlap a leader or a region, and makes them its aliases. It changes only
/// their records, and those of what lies inside them. A large cluster takes the table's threads.
/// It may throw `bad_overlap`.
void resolve_cluster(table& records, std::span<const range> members, findings& out);

}  // namespace ferry::detail
