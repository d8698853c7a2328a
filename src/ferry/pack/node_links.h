#pragma once

#include <ferry/pack/links.h>
#include <ferry/walk/nodes.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Calls `visit(at, word)` with each link that a column of nodes holds in an arena. `at` counts
/// from the first of them.
template <class Visit>
FERRY_INLINE void for_each_link(const table& records, wave column, const node_offsets offsets,
                                const link_encoder link, Visit visit) {
  const layout& type = *records.nodes->type;
  const std::size_t slots = type.slots.size();
  const std::uint64_t size = type.size[records.arena_geometry];
  const std::uint64_t start = offsets[column.first];
  const std::uint32_t* const targets = records.nodes->targets.data();
  for (std::size_t s = 0; s != slots; ++s) {
    std::uint64_t at = type.slots[s].offset[records.arena_geometry];
    for (std::size_t i = column.first * slots + s; i < column.last * slots; i += slots, at += size)
      visit(at, link(start + at, offsets[targets[i]], targets[i] != 0));
  }
}

}  // namespace ferry::detail
