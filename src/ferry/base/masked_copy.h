#pragma once

// With AVX-512 a mask copies any size up to a line in the same way, so that blocks of mixed sizes
// mispredict no branch. Whether the processor has it is asked at run time.

#ifdef __x86_64__

#include <ferry/format/config.h>
#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#define FERRY_HAS_MASKS
#define FERRY_WITH_MASKS __attribute__((target("avx512bw,bmi2")))

namespace ferry::detail {

inline bool has_masks() { return __builtin_cpu_supports("avx512bw"); }

/// `size` is at most 64.
FERRY_WITH_MASKS FERRY_INLINE void copy_masked(std::byte* to, const std::byte* from,
                                               std::size_t size) {
  const __mmask64 mask = _bzhi_u64(~std::uint64_t{0}, size);
  _mm512_mask_storeu_epi8(to, mask, _mm512_maskz_loadu_epi8(mask, from));
}

}  // namespace ferry::detail

#endif
