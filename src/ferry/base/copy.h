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

/// Which cache a prefetch fills. The second can have more requests under way.
enum class cache : std::uint8_t { second = 2, first = 3 };

/// Asks for the line at `offset` from an address that may be null.
template <bool ForWriting = false, cache Into = cache::first>
FERRY_INLINE void prefetch_at(const std::byte* start, std::uint64_t offset) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(start) + offset;
#ifdef __x86_64__
  // The builtin only reads, unless a flag names a processor. Those without this one ignore it.
  if constexpr (ForWriting) {
    asm("prefetchw (%0)" : : "r"(address));
    return;
  }
#endif
  __builtin_prefetch(reinterpret_cast<const void*>(address), ForWriting, static_cast<int>(Into));
}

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
  if (__builtin_constant_p(size) != 0 && size <= 32) {
    std::memcpy(to, from, size);
    return;
  }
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

/// A copy, and a few zeros on either side of its destination.
struct copy_order {
  static constexpr std::size_t most_zeros = 32;

  std::byte* to;
  const std::byte* from;
  std::size_t size;
  std::uint32_t before = 0;
  std::uint32_t after = 0;
};

void copy_all(std::span<const copy_order> orders, bool streaming);

/// Hands copies to `sink` some time after asking for their scattered end, which is the destination
/// if `Scatters`, so that many cache misses overlap.
template <bool Scatters, class Sink>
class copy_queue {
 public:
  explicit copy_queue(bool streaming) : sink_(streaming) {}

  FERRY_INLINE void add(const copy_order& next) {
    const std::byte* const scattered = Scatters ? next.to : next.from;
    const std::size_t ahead = next.size < 512 ? next.size : 512;
    prefetch_at<Scatters>(scattered, 0);
    prefetch_at<Scatters>(scattered, ahead - 1);
    for (std::size_t at = 64; at < ahead; at += 64) prefetch_at<Scatters>(scattered, at);
    orders_.of[next_++] = next;
    if (next_ % half == 0) turn();
  }

  /// For writes that need no prefetch.
  Sink& sink() { return sink_; }

  void finish() {
    turn();
    turn();
    sink_.finish();
  }

 private:
  static constexpr std::size_t half = 32;

  /// Copies the half that has waited, and starts to fill it again.
  void turn() {
    const std::size_t other = half - start_;
    if (waiting_ != 0) sink_({orders_.of + other, waiting_});
    waiting_ = next_ - start_;
    next_ = start_ = other;
  }

  union uninitialised {
    uninitialised() {}  // NOLINT(modernize-use-equals-default)
    copy_order of[2 * half];
  } orders_;
  std::size_t start_ = 0;
  std::size_t next_ = 0;
  std::size_t waiting_ = 0;
  Sink sink_;
};

/// A sink that copies each block where it goes.
struct direct_sink {
  explicit direct_sink(bool streams) : streaming(streams) {}

  void operator()(std::span<const copy_order> orders) const { copy_all(orders, streaming); }
  void finish() const {
    if (streaming) finish_streaming();
  }

  bool streaming;
};

using scatter_queue = copy_queue<true, direct_sink>;

}  // namespace ferry::detail
