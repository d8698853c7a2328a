#pragma once

#include <ferry/format/config.h>
#include <ferry/walk/table.h>

#include <cstdint>

// Where in an arena a block belongs.

namespace ferry::detail {

/// Native kernels may read an array as float4.
inline constexpr std::uint64_t vector_alignment = 16;

/// Structs with slots are always uploaded.
constexpr group group_of_structs(std::uint8_t flow) {
  return block::comes_back(flow) ? group::in_and_out : group::input;
}

constexpr group group_of_zeros(std::uint8_t flow) {
  return block::comes_back(flow) ? group::output : group::scratch;
}

/// Of a block that has elements.
constexpr group group_of(std::uint8_t flow, bool is_plain) {
  return (flow & sends) == 0 && is_plain ? group_of_zeros(flow) : group_of_structs(flow);
}

FERRY_INLINE group group_of(const block& record) {
  if (record.has(block::flow) && record.count != 0) [[likely]]
    return group::in_and_out;
  if (record.count == 0) return group_of_zeros(record.flags);
  return group_of(record.flags, record.type().slots.empty());
}

FERRY_INLINE std::uint64_t alignment_in(geometry in, const block& record) {
  const bool is_native_array =
      in == host_geometry && (record.site().shape != shape::one || record.count > 1);
  return largest(record.alignment(), is_native_array ? vector_alignment : 1);
}

}  // namespace ferry::detail
