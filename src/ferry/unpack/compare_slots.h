#pragma once

#include <ferry/base/memory.h>
#include <ferry/unpack/resizer.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <vector>

namespace ferry::detail {

/// An `into` pointer that a kernel has moved.
struct moved_cursor {
  std::byte* member;
  const std::byte* target;
};

/// A container whose values are not one array on the host.
struct scattered {
  const site* how;
  std::byte* member;
  const std::byte* values;
};

/// What one thread found to differ from the plan.
struct differences {
  raw_vector<resized> arrays;
  raw_vector<std::uint32_t> records_of_arrays;
  std::vector<moved_cursor> cursors;
  std::vector<scattered> containers;
};

/// Compares the slots that have records, on the host and in an arena that was written from them.
/// Returns false if they differ in more than `found` can say.
bool compare_slots(const table& records, const side& arena, std::forward_list<differences>& found);

}  // namespace ferry::detail
