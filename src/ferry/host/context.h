#pragma once

#include <ferry/layout/root_type.h>

#include <cstddef>
#include <span>

// The context of an arena from elsewhere.

namespace ferry::detail {

/// The context in a verified arena. Throws unless `identity` is that of its type.
std::span<const std::byte> context_in(std::span<const std::byte> arena, const root_type& type,
                                      const void* identity);

/// Throws if the context gives the length of a pointer's array. Bytes from elsewhere cannot be
/// trusted to say how long the caller's arrays are.
void check_needs_no_context(const root_type& type);

/// Throws unless the object at `context` has the value that `kept` holds.
void check_same_context(std::span<const std::byte> kept, const root_type& type,
                        const void* context);

}  // namespace ferry::detail
