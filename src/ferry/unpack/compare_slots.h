#pragma once

#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <vector>

namespace ferry::detail {

/// A plain array whose length, or whose container's buffer, is not what the plan says.
struct resized {
  std::uint32_t record;
  std::byte* member;
  std::uint64_t count;
  change_ptr growth = nullptr;
};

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
  std::vector<resized> arrays;
  std::vector<moved_cursor> cursors;
  std::vector<scattered> containers;
};

/// Compares the slots that have records, on the host and in an arena that was written from them.
/// Returns false if they differ in more than `found` can say.
bool compare_slots(const table& records, const side& arena, std::forward_list<differences>& found);

}  // namespace ferry::detail
