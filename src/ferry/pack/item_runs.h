#pragma once

#include <ferry/walk/table.h>

#include <span>
#include <vector>

// A batch's items that lie side by side are quicker to pack as one root, a *run*. Errors, and
// read-back of some items or of changed links, need a root for each.

namespace ferry::detail {

bool has_runs(std::span<const root> roots);

/// A root for each item.
std::vector<root> split_runs(std::span<const root> roots);

/// Fills `out` with the same placement of those. `records` has no leaves, and nothing shared.
void split_runs(std::span<const root> roots, const table& records, table& out);

}  // namespace ferry::detail
