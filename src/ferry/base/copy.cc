#include <ferry/base/copy.h>
#include <ferry/base/short_copy.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace ferry::detail {

void copy_all(std::span<const copy_order> orders, bool streaming) {
  with_short_copy(64, [=]<class Copy>(Copy) FERRY_INLINE_LAMBDA {
    for (const copy_order next : orders) {
      if (next.before != 0) zero_bytes(next.to - next.before, next.before);
      if (next.after != 0) zero_bytes(next.to + next.size, next.after);
      next.size > 64 ? copy_bytes(next.to, next.from, next.size, streaming)
                     : Copy::copy(next.to, next.from, next.size);
    }
  });
}

#ifdef __x86_64__

void stream_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  constexpr std::size_t line = 64;
  std::size_t done = -reinterpret_cast<std::uintptr_t>(to) % line;
  if (done > size) done = size;
  copy_bytes(to, from, done);
  for (; done + line <= size; done += line) {
    __builtin_prefetch(from + done + 16 * line);
    for (std::size_t i = done; i != done + line; i += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
    }
  }
  copy_bytes(to + done, from + done, size - done);
}

void finish_streaming() { _mm_sfence(); }

#else

// Arm cores stop allocating in the cache by themselves when whole lines are written.
void stream_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  std::memcpy(to, from, size);
}

void finish_streaming() {}

#endif

}  // namespace ferry::detail
