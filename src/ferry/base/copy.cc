#include <ferry/base/copy.h>
#include <ferry/base/short_copy.h>

#include <algorithm>

namespace ferry::detail {

void copy_all(std::span<const copy_order> orders, bool streaming) {
  if (orders.empty()) return;
  with_short_copy(std::min<std::size_t>(orders[0].size, 64),
                  [=]<class Copy>(Copy) FERRY_INLINE_LAMBDA {
                    for (const copy_order next : orders) {
                      if (next.before != 0) zero_bytes(next.to - next.before, next.before);
                      if (next.after != 0) zero_bytes(next.to + next.size, next.after);
                      next.size > 128 ? copy_bytes(next.to, next.from, next.size, streaming)
                                      : Copy::copy(next.to, next.from, next.size);
                    }
                  });
}

#ifdef __x86_64__

namespace {

constexpr std::size_t line = 64;

/// Far enough ahead to cross into the next page, which the processor's own prefetcher does not.
FERRY_INLINE void prefetch_if_long(const std::byte* from, std::size_t left) {
  constexpr std::size_t distance = 4096;
  if (left > distance) __builtin_prefetch(from + distance, 0, 2);
}

FERRY_WIDE void stream_wide_lines(std::byte* to, const std::byte* from, std::size_t size) {
  // Intel's cores are quicker on two pages at a time, and AMD's are slower.
  constexpr std::size_t page = 4096;
  for (; __builtin_cpu_is("intel") && size >= 2 * page;
       size -= 2 * page, to += 2 * page, from += 2 * page) {
    for (std::size_t i = 0; i != page; i += 2 * line) {
      for (const std::size_t at : {i, i + line, page + i, page + i + line}) {
        if (at + 2 * page < size) __builtin_prefetch(from + at + 2 * page, 0, 2);
        _mm512_stream_si512(reinterpret_cast<__m512i*>(to + at), _mm512_loadu_si512(from + at));
      }
    }
  }
  for (std::size_t i = 0; i != size; i += line) {
    prefetch_if_long(from + i, size - i);
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to + i), _mm512_loadu_si512(from + i));
  }
}

void stream_lines(std::byte* to, const std::byte* from, std::size_t size) {
  if (has_wide_vectors()) return stream_wide_lines(to, from, size);
  for (std::size_t i = 0; i != size; i += sizeof(__m128i)) {
    if (i % line == 0) prefetch_if_long(from + i, size - i);
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
  }
}

}  // namespace

void stream_bytes(std::byte* to, const std::byte* from, std::size_t size) {
  const std::size_t head = std::min(-reinterpret_cast<std::uintptr_t>(to) % line, size);
  const std::size_t tail = head + (size - head) / line * line;
  copy_bytes(to, from, head);
  stream_lines(to + head, from + head, tail - head);
  copy_bytes(to + tail, from + tail, size - tail);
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
