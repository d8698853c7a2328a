#pragma once

#include <ferry/layout/scope.h>
#include <ferry/unpack/resizer.h>
#include <ferry/walk/leaves.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/table.h>

#include <cstddef>

// Leaves whose arrays have stayed where they were in the arena, and may have other lengths.

namespace ferry::detail {

/// A bit for each slot `among` those of a sheet whose arrays come back, and could do so with any
/// length that fits.
unsigned resizable_slots(const sheet& part, unsigned among);

/// The same rows of a sheet, in the plan and on both sides.
struct paired_rows {
  const table& records;
  reader& arena;
  const sheet& part;
  const leaf_column& leaves;
  strided on_host;
  strided in_arena;
};

/// Writes one entry for each row. Returns false unless each array of the slot fits both its place
/// in the arena and the host. Their links must have been checked.
bool list_lengths(const paired_rows& rows, std::size_t slot, resized* out);

}  // namespace ferry::detail
