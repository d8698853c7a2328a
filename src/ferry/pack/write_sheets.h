#pragma once

#include <ferry/format/encoding.h>
#include <ferry/walk/table.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Writes the rows and leaves that lie `within` an arena, and the gaps before them. `origin` is
/// where offset 0 would be. Neither end of the range may be inside a row.
void write_sheets(const table& records, byte_range within, std::byte* origin,
                  std::uintptr_t device_address, bool streaming);

}  // namespace ferry::detail
