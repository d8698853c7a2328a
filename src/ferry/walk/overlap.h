#pragma once

#include <ferry/walk/table.h>

namespace ferry::detail {

/// Gives each set of overlapping blocks one leader, and makes the others its aliases. Where none
/// covers the rest, it appends a region that does. If that has slots it returns false: walk the new
/// records, and call it again. Throws if types or rules disagree about the same memory.
bool resolve_overlaps(table& records);

}  // namespace ferry::detail
