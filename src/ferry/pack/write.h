#pragma once

#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Writes the placed blocks that start below `end`, and the gaps before them, into the arena at
/// `out`. Links in a native arena become addresses from `device_address` on.
void write_blocks(const table& records, std::byte* out, std::uint64_t end, std::uintptr_t device_address);

}  // namespace ferry::detail
