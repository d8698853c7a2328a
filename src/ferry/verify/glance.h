#pragma once

#include <ferry/layout/root_type.h>
#include <ferry/walk/table.h>

namespace ferry::detail {

/// Shows that an arena is sound, without the fixed costs of a walk, if it has only a few blocks
/// with links or bools and shares none of them. It can err only towards doubt.
bool is_sound_at_a_glance(const side& arena, const root& start);

}  // namespace ferry::detail
