#pragma once

#include <ferry/walk/ranges.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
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

/// Gives blocks that overlap a leader or a region, and makes them its aliases. It changes only
/// their records, and those of what lies inside them. A large cluster takes the table's threads.
void resolve_cluster(table& records, std::span<const range> members, findings& out);

}  // namespace ferry::detail
