#pragma once

#include <ferry/walk/sweep_sheets.h>
#include <ferry/walk/table.h>

// The elements of leaves, on their way back to the host.

namespace ferry::detail {

/// Some bytes of a sheet's leaves, in an arena that was written from `records`.
struct returned_leaves {
  const table& records;
  const side& arena;
  const sheet_piece& work;
};

/// It takes in the whole capacity of each, whose length may have changed.
bool has_bad_bool(const returned_leaves& part);

/// Copies them to the host, but for the slots that have a bit in `skipped`.
void copy_values(const returned_leaves& part, unsigned skipped, bool streaming);

}  // namespace ferry::detail
