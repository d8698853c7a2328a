#include <ferry/walk/copy.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace ferry::detail {

namespace {

void copy_each(std::span<const copy_order> orders, bool streaming) {
  for (const copy_order& next : orders) copy_bytes(next.to, next.from, next.size, streaming);
}

}  // namespace

#ifdef __x86_64__

namespace {

/// A mask copies any size up to a line in the same way, so mixed sizes mispredict no branch.
__attribute__((target("avx512bw,bmi2"))) void copy_masked(std::span<const copy_order> orders, bool streaming) {
  constexpr std::size_t line = 64;
  for (const auto& [to, from, size] : orders) {
    if (size > line) {
      copy_bytes(to, from, size, streaming);
    } else {
      const __mmask64 mask = _bzhi_u64(~std::uint64_t{0}, size);
      _mm512_mask_storeu_epi8(to, mask, _mm512_maskz_loadu_epi8(mask, from));
    }
  }
}

}  // namespace

void copy_all(std::span<const copy_order> orders, bool streaming) {
  (__builtin_cpu_supports("avx512bw") ? copy_masked : copy_each)(orders, streaming);
}

void stream_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  constexpr std::size_t line = 64;
  std::size_t done = -reinterpret_cast<std::uintptr_t>(to) % line;
  if (done > size) done = size;
  std::memcpy(to, from, done);
  for (; done + line <= size; done += line) {
    __builtin_prefetch(from + done + 16 * line);
    for (std::size_t i = done; i != done + line; i += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
    }
  }
  std::memcpy(to + done, from + done, size - done);
}

void finish_streaming() { _mm_sfence(); }

#else

void copy_all(std::span<const copy_order> orders, bool streaming) { copy_each(orders, streaming); }

// Arm cores stop allocating in the cache by themselves when whole lines are written.
void stream_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  std::memcpy(to, from, size);
}

void finish_streaming() {}

#endif

}  // namespace ferry::detail
