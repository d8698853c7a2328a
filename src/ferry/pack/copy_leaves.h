#pragma once

#include <ferry/format/encoding.h>
#include <ferry/walk/leaves.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Some bytes of one group of an arena, and where they are in memory.
struct leaf_room {
  byte_range within;
  std::uint64_t group_end;
  std::byte* bytes;
  std::uint64_t typical;  ///< The size of an average leaf.
};

/// Copies what lies in `room` of a column's leaves from the host, but for their blanks. It starts
/// at leaf `first`, and returns the first that reaches past the room.
std::size_t copy_leaves_in(const leaf_column& found, std::size_t first, const leaf_room& room);

/// Copies it back to the host. The gapped slots must have been left out.
void copy_leaves_out(const leaf_column& found, const leaf_room& room, bool streaming);

}  // namespace ferry::detail
