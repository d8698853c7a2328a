#include <ferry/walk/copy.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace ferry::detail {

#ifdef __SSE2__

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

// Arm cores stop allocating in the cache by themselves when whole lines are written.
void stream_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  std::memcpy(to, from, size);
}

void finish_streaming() {}

#endif

}  // namespace ferry::detail
