#pragma once

#include <ferry/pack/mirror.h>
#include <ferry/walk/table.h>

#include <vector>

namespace ferry::detail {

/// Read-back in general: gives the host objects the arena's values, sizes and links. `mirrored` is
/// the arena's shape when it last matched the host's. With `writes_all`, directions and constness
/// are ignored. After an error the host objects are as they were.
void reshape(const table& arena, table& host, const std::vector<mirror>& mirrored, bool writes_all);

}  // namespace ferry::detail
