#pragma once

#include <ferry/walk/marks.h>
#include <ferry/walk/table.h>

namespace ferry::detail {

/// Marks the host memory of a sheet's leaves.
void mark_leaves(const table& records, const sheet& part, marks& seen);

}  // namespace ferry::detail
