#pragma once

#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Writes the nodes that lie in a range of the arena, if the table has a graph of them. `origin` is
/// where offset 0 would be.
void write_nodes(const table& records, byte_range within, std::byte* origin,
                 std::uintptr_t device_address, bool streaming);

}  // namespace ferry::detail
