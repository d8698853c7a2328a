#pragma once

#include <ferry/format/config.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

// Copying for many small blocks and a few large ones.

namespace ferry::detail {

/// Copies past the cache, so that the destination is not read first. Call `finish_streaming` before
/// another thread or a device reads it.
void stream_bytes(std::byte* to, const std::byte* from, std::size_t size);
void finish_streaming();

/// Transfers of at least this many bytes would not stay in the cache anyway.
inline constexpr std::uint64_t streaming_threshold = std::uint64_t{8} << 20;

template <std::size_t Width>
FERRY_INLINE void copy_both_ends(std::byte* to, const std::byte* from, std::size_t size) {
  std::memcpy(to, from, Width);
  std::memcpy(to + size - Width, from + size - Width, Width);
}

/// `memcpy`, without the call for the sizes of most members and short arrays.
FERRY_INLINE void copy_bytes(std::byte* to, const std::byte* from, std::size_t size,
                             bool streaming = false) {
  if (size <= 16) {
    if (size >= 8) return copy_both_ends<8>(to, from, size);
    if (size >= 4) return copy_both_ends<4>(to, from, size);
    if (size >= 2) return copy_both_ends<2>(to, from, size);
    if (size == 1) *to = *from;
  } else if (size <= 32) {
    copy_both_ends<16>(to, from, size);
  } else if (streaming && size >= 2048) {
    stream_bytes(to, from, size);
  } else {
    std::memcpy(to, from, size);
  }
}

/// Asks for the first lines of a block. Always inline: GCC drops a call that only prefetches.
template <bool ForWriting = false>
FERRY_INLINE void prefetch_block(const std::byte* address, std::uint64_t size) {
  constexpr std::uint64_t line = 64;
  constexpr std::uint64_t most = 8 * line;
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t last = first + (size < most ? size : most) - 1;
  __builtin_prefetch(address, ForWriting);
  __builtin_prefetch(reinterpret_cast<const void*>(last), ForWriting);
  for (std::uintptr_t at = first + line; at < last; at += line) {
    __builtin_prefetch(reinterpret_cast<const void*>(at), ForWriting);
  }
}

}  // namespace ferry::detail
