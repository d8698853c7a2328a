#pragma once

#include <ferry/format/config.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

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

FERRY_INLINE void zero_bytes(std::byte* to, std::size_t size) {
  static constexpr std::byte zeros[32] = {};
  if (size <= sizeof(zeros)) return copy_bytes(to, zeros, size);
  std::memset(to, 0, size);
}

/// Calls `copy(size)` with the common sizes as constants, so that its loop has no branch.
template <class Copy>
FERRY_INLINE void with_size(std::uint64_t size, Copy copy) {
  if (size == 4) return copy(std::integral_constant<std::uint64_t, 4>{});
  if (size == 8) return copy(std::integral_constant<std::uint64_t, 8>{});
  copy(size);
}

struct copy_order {
  std::byte* to;
  const std::byte* from;
  std::size_t size;
};

void copy_all(std::span<const copy_order> orders, bool streaming);

/// Copies blocks some time after asking for their scattered end, which is the destination if
/// `Scatters`, so that many cache misses overlap.
template <bool Scatters>
class copy_queue {
 public:
  explicit copy_queue(bool streaming) : streaming_(streaming) {}

  FERRY_INLINE void add(std::byte* to, const std::byte* from, std::size_t size) {
    const std::byte* const scattered = Scatters ? to : from;
    const std::size_t ahead = size < 512 ? size : 512;
    __builtin_prefetch(scattered, Scatters);
    __builtin_prefetch(scattered + ahead - 1, Scatters);
    for (std::size_t at = 64; at < ahead; at += 64) __builtin_prefetch(scattered + at, Scatters);
    orders_[next_++] = {to, from, size};
    if (next_ % half == 0) turn();
  }

  void finish() {
    turn();
    turn();
    if (streaming_) finish_streaming();
  }

 private:
  static constexpr std::size_t half = 16;

  /// Copies the half that has waited, and starts to fill it again.
  void turn() {
    const std::size_t other = half - start_;
    copy_all({orders_ + other, waiting_}, streaming_);
    waiting_ = next_ - start_;
    next_ = start_ = other;
  }

  copy_order orders_[2 * half];
  std::size_t start_ = 0;
  std::size_t next_ = 0;
  std::size_t waiting_ = 0;
  bool streaming_;
};

}  // namespace ferry::detail
