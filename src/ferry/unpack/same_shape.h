#pragma once

#include <ferry/pack/plan.h>
#include <ferry/walk/table.h>

#include <span>

namespace ferry::detail {

/// Read-back in the usual case: neither the host nor a kernel has changed a link, though plain
/// arrays may have changed length. Returns false, having written nothing, in any other.
bool read_same_shape(const plan& from, const side& arena, std::span<const root> roots);

}  // namespace ferry::detail
