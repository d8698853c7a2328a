#pragma once

#include <ferry/walk/footprint.h>
#include <ferry/walk/table.h>

namespace ferry::detail {

/// Marks some nodes, and settles the footprint. Returns false at a doubt or, in an arena, at a bool
/// that is neither 0 nor 1.
bool mark_nodes(const table& records, wave nodes, footprint& seen);

/// Whether a finished footprint is clear of the records that were not marked in it: all of them, or
/// those that need no visit.
bool unmarked_records_are_clear(const table& records, const footprint& seen, bool are_all_unmarked);

}  // namespace ferry::detail
