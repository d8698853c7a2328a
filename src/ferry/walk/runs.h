#pragma once

#include <ferry/walk/table.h>

#include <cstdint>
#include <vector>

namespace ferry::detail {

/// Blocks often come in long runs of ascending addresses, and a run that no other reaches into
/// overlaps nothing. Returns the stretches of records, in order, that this does not clear.
std::vector<wave> suspect_records(const table& records);

}  // namespace ferry::detail
