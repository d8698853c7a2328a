#pragma once

#include <ferry/layout/root_type.h>

namespace ferry::detail {

/// Works out which of the walk's shorter ways serve a root, and each of its layouts. All their
/// sites must be resolved.
void classify(root_type& root);

}  // namespace ferry::detail
