#pragma once

#include <ferry/layout/root_type.h>
#include <ferry/walk/footprint.h>
#include <ferry/walk/table.h>

namespace ferry::detail {

/// Adds all that the seeds of a table's graph lead to. The new nodes are marked in `seen`, unless
/// that is null. Returns false if it stopped at a doubt.
bool find_nodes(table& records, const root_type& first, node_search search, footprint* seen);

}  // namespace ferry::detail
