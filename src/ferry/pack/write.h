#pragma once

#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// The bytes of an arena from `begin` to `end`, all of whose blocks are among `records`. Each end
/// is one of the upload's, the end of a block, a boundary between two elements, or anywhere among
/// plain leaves.
struct window {
  std::uint64_t begin;
  std::uint64_t end;
  wave records;
};

/// Writes a window's blocks, and the gaps before them. `out` receives the byte at `part.begin`.
/// Links in a native arena become addresses from `device_address` on.
void write_blocks(const table& records, const window& part, bool is_whole, std::byte* out,
                  std::uintptr_t device_address);

}  // namespace ferry::detail
