#pragma once

#include <ferry/walk/table.h>

#include <span>

namespace ferry::detail {

/// Whether every map and set has the same keys on the host as in the arena, so that its values can
/// be written in place. Both sides must have the shape of `records`, but for those that `resized`
/// marks, unless it is empty. It may say no when they do.
bool keys_are_unchanged(const table& records, const side& arena, std::span<const char> resized);

}  // namespace ferry::detail
