#pragma once

#include <ferry/base/copy.h>
#include <ferry/base/wide_vectors.h>
#include <ferry/format/config.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

// Ways to copy many short blocks.

namespace ferry::detail {

struct plain_copy {
  static constexpr std::size_t width = 64;

  FERRY_INLINE static void copy(std::byte* to, const std::byte* from, std::size_t size) {
    copy_bytes(to, from, size);
  }
};

#ifdef __x86_64__

/// With AVX-512 a mask copies any size up to `Width` in the same way, so that blocks of mixed sizes
/// mispredict no branch.
template <std::size_t Width>
struct masked_copy {
  static constexpr std::size_t width = Width;

  FERRY_WIDE static void copy(std::byte* to, const std::byte* from, std::size_t size) {
    for (; size > Width; size -= Width, to += Width, from += Width) std::memcpy(to, from, Width);
    copy_masked(to, from, _bzhi_u64(~std::uint64_t{0}, size));
  }

  /// A masked access fetches its whole width. This one fetches no more cache lines than it must at
  /// `scattered`, which is `to` or `from`.
  FERRY_WIDE static void copy_scattered(std::byte* to, const std::byte* from, std::size_t size,
                                        const std::byte* scattered) {
    if (size > Width) return copy(to, from, size);
    const auto start = reinterpret_cast<std::uintptr_t>(scattered);
    const std::uintptr_t latest = ((start + size - 1) | 63) + 1 - Width;
    const std::uint64_t early = start > latest ? start - latest : 0;
    copy_masked(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(to) - early),
                reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(from) - early),
                _bzhi_u64(~std::uint64_t{0}, size) << early % 64);
  }

 private:
  FERRY_WIDE static void copy_masked(void* to, const void* from, std::uint64_t mask) {
    if constexpr (Width == 32) {
      _mm256_mask_storeu_epi8(to, mask, _mm256_maskz_loadu_epi8(mask, from));
    } else {
      _mm512_mask_storeu_epi8(to, mask, _mm512_maskz_loadu_epi8(mask, from));
    }
  }
};

template <std::size_t Width, class Loop>
FERRY_INLINE void run_with_masks(Loop loop) {
  run_wide([loop]() FERRY_INLINE_LAMBDA { loop(masked_copy<Width>{}); });
}

#endif

/// Calls `loop(way)` with the way that suits this processor, and blocks of about `size` bytes.
template <class Loop>
FERRY_INLINE void with_short_copy([[maybe_unused]] std::size_t size, Loop loop) {
#ifdef __x86_64__
  if (size < 128 && has_wide_vectors())
    return size < 24 ? run_with_masks<32>(loop) : run_with_masks<64>(loop);
#endif
  loop(plain_copy{});
}

}  // namespace ferry::detail
