#pragma once

#include <ferry/format/config.h>
#include <ferry/walk/table.h>

#include <algorithm>
#include <cstdint>

// Where in an arena a block belongs.

namespace ferry::detail {

/// Native kernels may read an array as float4.
inline constexpr std::uint64_t vector_alignment = 16;

/// Structs with slots are always uploaded.
inline group group_of_structs(std::uint8_t flow) {
  return block::comes_back(flow) ? group::in_and_out : group::input;
}

FERRY_INLINE group group_of(const block& record) {
  if (record.has(block::flow) && record.count != 0) [[likely]]
    return group::in_and_out;
  const bool starts_as_zero =
      record.count == 0 || (!record.has(sends) && record.type().slots.empty());
  if (starts_as_zero) return record.comes_back() ? group::output : group::scratch;
  return group_of_structs(record.flags);
}

FERRY_INLINE std::uint64_t alignment_in(geometry in, const block& record) {
  const bool is_native_array =
      in == host_geometry && (record.site().shape != shape::one || record.count > 1);
  return std::max(record.alignment(), is_native_array ? vector_alignment : 1);
}

}  // namespace ferry::detail
