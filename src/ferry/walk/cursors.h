#pragma once

#include <ferry/base/exact_divisor.h>
#include <ferry/format/config.h>
#include <ferry/layout/scope.h>
#include <ferry/walk/columns.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>

// A *cursor* is a pointer with the rule `into`. One into an earlier array of its own struct can be
// a leaf with no elements, whose place follows from that array's.

namespace ferry::detail {

/// Whether a cursor is null, at an element of an array, or at its end.
FERRY_INLINE bool is_in_array(const std::byte* cursor, const std::byte* array, std::uint64_t count,
                              exact_divisor per_element) {
  const std::uint64_t distance =
      reinterpret_cast<std::uintptr_t>(cursor) - reinterpret_cast<std::uintptr_t>(array);
  return per_element(distance) <= count || cursor == nullptr;
}

/// Makes a cursor's record a duplicate of its array's.
inline void join_to_array(const table& records, std::uint32_t cursor, std::uint32_t array) {
  records[cursor].state = state::duplicate;
  records[cursor].link = array;
  records[cursor].flags |= block::contested;
  records[array].flags |= block::contested;
}

/// Whether the rule of one of the `cursor_slots` names the same earlier leaf, of the cursor's own
/// type, in all these elements. It sets `out.array` to that slot and the counts to 0.
bool name_one_array(const strided& elements, const slot& cursor, geometry in, column& out);

/// Whether each cursor among a sheet's leaves is in its array, and asks nothing more of that.
bool cursors_fit(const table& records, const sheet& part);

}  // namespace ferry::detail
