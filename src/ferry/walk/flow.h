#pragma once

#include <ferry/walk/table.h>

#include <cstdint>

// Which ways each block travels.

namespace ferry::detail {

/// The direction and constness of the block that `member` of a block with these flags leads to.
inline std::uint8_t flow_below(std::uint8_t flags, const slot& member, const site& chosen) {
  const bool is_writable = chosen.storage <= storage::unique
                               ? !chosen.read_only
                               : (flags & block::writable) != 0 && !member.frozen;
  // A map always goes up, because kernels need its keys.
  return (flags & member.travels & chosen.travels) | (is_writable ? block::writable : 0) |
         (chosen.keyed ? sends : stays);
}

/// Makes a block travel every way that any path to it does.
void join_flows(table& records);

}  // namespace ferry::detail
