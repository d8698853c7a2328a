#pragma once

#include <cstddef>

namespace ferry::detail {

inline constexpr std::size_t page_size = 4096;

/// Maps `size` bytes, a multiple of page_size, or returns null. If the first `used` are many, they
/// are huge pages that several threads touch, so pinning them is several times faster than
/// cudaMallocHost. The rest take up no memory until they are written.
std::byte* map_pages(std::size_t size, std::size_t used) noexcept;
inline std::byte* map_pages(std::size_t size) noexcept { return map_pages(size, size); }

void unmap_pages(std::byte* pages, std::size_t size) noexcept;

}  // namespace ferry::detail
