#pragma once

#include <ferry/walk/table.h>

// Reads back the graph of a table that has one, if kernels changed only values in it.

namespace ferry::detail {

/// Whether every slot, on the host and in the arena, leads where the graph says, and every bool
/// that comes back is sound. The slots that lead to the seeds must have been checked.
bool nodes_have_same_shape(const table& records, const side& arena);

/// It cannot fail.
void read_nodes(const table& records, const side& arena);

}  // namespace ferry::detail
