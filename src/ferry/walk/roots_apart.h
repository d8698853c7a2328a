#pragma once

#include <ferry/walk/table.h>

#include <span>

namespace ferry::detail {

/// Roots that borrow nothing, and whose types cannot lie inside each other, are either apart or
/// equal. The walk finds equal ones by itself, if they have slots.
bool roots_may_overlap(std::span<const root> roots);

}  // namespace ferry::detail
