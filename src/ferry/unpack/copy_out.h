#pragma once

#include <ferry/layout/layout.h>
#include <ferry/walk/copy.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Elements to copy from an arena to the host.
struct transfer {
  const layout* type;
  const std::byte* from;
  std::byte* to;
  std::uint64_t count;
  direction wanted = returns;  ///< Runs that travel any of these ways are copied.
};

/// Copies the plain members of some of the elements. Slots are left alone.
FERRY_INLINE void copy_out(const transfer& block, geometry in, std::uint64_t first, std::uint64_t last,
                           bool streaming) {
  const layout& type = *block.type;
  const std::byte* from = block.from + first * type.size[in];
  std::byte* to = block.to + first * type.size[host_geometry];
  if (type.dense) return copy_bytes(to, from, (last - first) * type.size[in], streaming);
  if (type.runs.empty()) return;
  for (; first != last; ++first, from += type.size[in], to += type.size[host_geometry]) {
    for (const run& bytes : type.runs) {
      if ((bytes.travels & block.wanted) == 0) continue;
      copy_bytes(to + bytes.offset[host_geometry], from + bytes.offset[in], bytes.size);
    }
  }
}

}  // namespace ferry::detail
