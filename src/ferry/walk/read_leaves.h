#pragma once

#include <ferry/walk/marks.h>
#include <ferry/walk/table.h>

// Reads the slots of a sheet. None of these reports a fault: that is left to a walk with records.

namespace ferry::detail {

/// Fills in a sheet's leaves. Returns false if a slot is at fault, or too unusual to be a
/// leaf.
bool read_leaves(const table& records, sheet& part);

/// Whether the host's slots, but those with a bit in `skipped`, are still what a sheet's leaves
/// say.
bool leaves_are_unchanged(const table& records, const sheet& part, unsigned skipped = 0);

/// Checks the slots of a sheet in an arena, and keeps nothing. Plain arrays may overlap each other
/// there, and need only keep clear of links and bools. Returns false as `read_leaves` does.
bool verify_leaves(const table& records, const sheet& part, marks* seen);

}  // namespace ferry::detail
