#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace bench {

inline constexpr std::size_t cache_line = 64;

/// Copies whole lines to a line-aligned address, past the cache. Call stream_fence afterwards.
inline void stream_lines(std::byte* to, const std::byte* from, std::size_t bytes) {
#ifdef __SSE2__
  for (std::size_t at = 0; at < bytes; at += cache_line) {
    __builtin_prefetch(from + at + 2048);
    const auto* source = reinterpret_cast<const __m128i*>(from + at);
    auto* target = reinterpret_cast<__m128i*>(to + at);
#pragma GCC unroll 4
    for (int i = 0; i < 4; ++i) _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
  }
#else
  std::memcpy(to, from, bytes);
#endif
}

inline void stream_fence() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

/// Like memcpy, with streaming stores. `bytes` is a line or more.
inline void stream_copy(void* target, const void* source, std::size_t bytes) {
  auto* to = static_cast<std::byte*>(target);
  const auto* from = static_cast<const std::byte*>(source);
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(to) % cache_line;
  const std::size_t tail = head + (bytes - head) / cache_line * cache_line;
  std::memcpy(to, from, head);
  stream_lines(to + head, from + head, tail - head);
  std::memcpy(to + tail, from + tail, bytes - tail);
}

/// Writes consecutive bytes with ordinary stores.
class plain_writer {
 public:
  explicit plain_writer(std::byte* out) : out_(out) {}

  /// Where the next bytes go. Up to a line may be written here, and `advance` keeps some of it.
  void* next() const { return out_; }
  void advance(std::size_t bytes) { out_ += bytes; }

  void append(const void* source, std::size_t bytes) {
    std::memcpy(out_, source, bytes);
    out_ += bytes;
  }

  void finish() {}

 private:
  std::byte* out_;
};

/// The same with streaming stores, for which it gathers whole lines. It starts on a line.
class streaming_writer {
 public:
  explicit streaming_writer(std::byte* out) : out_(out) {}

  void* next() { return buffer_ + used_; }

  void advance(std::size_t bytes) {
    used_ += bytes;
    if (used_ >= burst) flush();
  }

  void append(const void* source, std::size_t bytes) {
    const auto* from = static_cast<const std::byte*>(source);
    if (bytes > burst) {
      const std::size_t head = -used_ % cache_line;
      const std::size_t body = (bytes - head) / cache_line * cache_line;
      std::memcpy(next(), from, head);
      used_ += head;
      flush();
      stream_lines(out_, from + head, body);
      out_ += body;
      from += head + body;
      bytes -= head + body;
    }
    std::memcpy(next(), from, bytes);
    advance(bytes);
  }

  void finish() {
    flush();
    std::memcpy(out_, buffer_, used_);
    stream_fence();
  }

 private:
  static constexpr std::size_t burst = 1024;

  void flush() {
    const std::size_t whole = used_ / cache_line * cache_line;
    stream_lines(out_, buffer_, whole);
    std::memmove(buffer_, buffer_ + whole, cache_line);
    out_ += whole;
    used_ -= whole;
  }

  std::byte* out_;
  std::size_t used_ = 0;
  alignas(cache_line) std::byte buffer_[2 * burst + cache_line]{};
};

}  // namespace bench
