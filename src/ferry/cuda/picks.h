#pragma once

#include <ferry/cuda/only.h>
#include <ferry/cuda/strips.h>
#include <ferry/pack/plan.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// Finds the parts that `ferry::only` names in a plan.

namespace ferry::detail {

/// Some elements of a block, or some members of one element.
struct pick {
  std::uint32_t record;
  std::uint64_t first;
  std::uint64_t last;
  byte_range members;   ///< Host offsets in an element.
  std::byte* host;      ///< Element 0.
  bool is_whole_array;  ///< It was reached through its slot, and so `last` is its size.

  bool has(const run& bytes) const {
    return bytes.offset[host_geometry] < members.end &&
           bytes.offset[host_geometry] + bytes.size > members.begin;
  }
  bool has(const slot& member) const {
    return member.offset[host_geometry] >= members.begin &&
           member.offset[host_geometry] < members.end;
  }
};

/// What a selection covers.
struct picks {
  std::vector<pick> values;

  /// The records on the way from the root to each part. Their slots must lead where they did.
  std::vector<std::uint32_t> ancestors;
};

/// Checks each host slot against the plan before it follows it. Throws if one has changed, other
/// than an array of plain values that still has its room, or if a part is not in the arena.
picks find_picks(const plan& from, std::span<const root> roots, std::span<const host_part> parts);

/// Whether a block's length may change without a new plan.
bool is_plain_array(const block& record);

/// Says that a record's slot has changed `where`, so that only a whole transfer can be right.
[[noreturn]] void throw_changed(const table& records, std::uint32_t record, const char* where);

}  // namespace ferry::detail
