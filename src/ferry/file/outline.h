#pragma once

#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Rules are C++, so a reader without the source cannot evaluate them. A file's outline holds their
// results instead: an entry for each slot, breadth first from the root. Each entry is also the
// number of a block, and the root is block 0.

namespace ferry::detail {

/// What one slot leads to.
struct outline_entry {
  enum kind : std::uint8_t { null, block, block_with_room, repeat };

  kind what = null;
  std::uint64_t value = 0;   ///< A count, a cursor's index, or the number of the block repeated.
  std::uint64_t room = 0;    ///< Capacity beyond the count.
  std::uint64_t choice = 0;  ///< Which of the slot's target types it is.
};

/// Whether a layout stands for an element of a list or map. In an arena such an element is like any
/// other, so files do not mention these.
inline bool is_node(const layout& type) {
  return type.form == form::slot && type.slots[0].site->storage == storage::node;
}

/// Whether a table will do for an outline. Slices of structs must not be pooled: an outline lists
/// the slots of each, and only a walk of them finds those that are equal, or too many.
bool can_outline(const table& records);

/// The outline of an arena whose verification filled `records`.
std::vector<std::byte> outline_of(const table& records);

/// Takes the first entry off `bytes`. Throws if they end first.
outline_entry take_entry(std::span<const std::byte>& bytes, bool has_choice);

}  // namespace ferry::detail
