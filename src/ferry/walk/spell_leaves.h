#pragma once

#include <ferry/walk/table.h>

namespace ferry::detail {

/// Appends the records that a placed table's leaves stand for to `out`, which has the others.
void spell_out_leaves(const table& records, table& out);

}  // namespace ferry::detail
