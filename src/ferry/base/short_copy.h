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

// Ways to copy many short blocks. With AVX-512, masks copy any size up to a way's `width` alike, so
// that blocks of mixed sizes mispredict no branch.

namespace ferry::detail {

struct plain_copy {
  static constexpr std::size_t width = 0;

  FERRY_INLINE static void copy(std::byte* to, const std::byte* from, std::size_t size) {
    copy_bytes(to, from, size);
  }
};

#ifdef __x86_64__

struct narrow_copy {
  static constexpr std::size_t width = 32;

  FERRY_WIDE static void copy(std::byte* to, const std::byte* from, std::size_t size) {
    for (; size > width; size -= width, to += width, from += width) std::memcpy(to, from, width);
    const std::uint32_t mask = _bzhi_u32(~0U, size);
    _mm256_mask_storeu_epi8(to, mask, _mm256_maskz_loadu_epi8(mask, from));
  }
};

struct wide_copy {
  static constexpr std::size_t width = 128;

  /// Its two halves overlap, or are the same.
  FERRY_WIDE static void copy(std::byte* to, const std::byte* from, std::size_t size) {
    constexpr std::size_t half = width / 2;
    for (; size > width; size -= half, to += half, from += half) std::memcpy(to, from, half);
    const std::uint64_t mask = _bzhi_u64(~std::uint64_t{0}, size);
    const std::size_t rest = size > half ? size - half : 0;
    _mm512_mask_storeu_epi8(to, mask, _mm512_maskz_loadu_epi8(mask, from));
    _mm512_mask_storeu_epi8(to + rest, mask, _mm512_maskz_loadu_epi8(mask, from + rest));
  }
};

#endif

/// Calls `loop(way)` with the way that suits this processor, and blocks of about `size` bytes.
template <class Loop>
FERRY_INLINE void with_short_copy([[maybe_unused]] std::size_t size, Loop loop) {
#ifdef __x86_64__
  if (size < 128 && has_wide_vectors()) {
    if (size < 24) return run_wide([loop]() FERRY_INLINE_LAMBDA { loop(narrow_copy{}); });
    return run_wide([loop]() FERRY_INLINE_LAMBDA { loop(wide_copy{}); });
  }
#endif
  loop(plain_copy{});
}

}  // namespace ferry::detail
