#pragma once

#include <cstddef>

namespace ferry::detail {

inline constexpr std::size_t page_size = 4096;

/// Maps `size` bytes, a multiple of page_size, or returns null. A large mapping is made of huge
/// pages that several threads touch, so pinning it is several times faster than cudaMallocHost.
std::byte* map_pages(std::size_t size) noexcept;

void unmap_pages(std::byte* pages, std::size_t size) noexcept;

}  // namespace ferry::detail
