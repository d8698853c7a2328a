#pragma once

#include <cstddef>
#include <span>

namespace ferry::detail {

/// `memcpy` on up to `threads` threads.
void copy_on_threads(std::byte* to, std::span<const std::byte> from, unsigned threads);

/// Likewise for `memset` to zero.
void zero_on_threads(std::span<std::byte> bytes, unsigned threads);

}  // namespace ferry::detail
