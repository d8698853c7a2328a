#pragma once

#include <ferry/walk/table.h>

namespace ferry::detail {

/// A short string, or a container whose values are gathered, has no host memory of its own in which
/// to find an overlap. If its holder is an alias it has two records, and this makes the alias's a
/// duplicate.
void merge_inner_blocks(table& records);

}  // namespace ferry::detail
