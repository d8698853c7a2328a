#pragma once

#include <ferry/base/copy.h>
#include <ferry/format/config.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry::detail {

/// One thread's writes to an arena. When streaming, consecutive bytes are gathered into whole cache
/// lines and stored past the cache: no line is read first, and a device need not fetch it from a
/// core.
class output_stream {
 public:
  explicit output_stream(bool streaming) : streaming_(streaming) {}

  bool is_streaming() const { return streaming_; }

  /// Copies each order, with its zeros before and after.
  void operator()(std::span<const copy_order> orders);

  /// Where to put the `size` bytes that belong at `to`, if `size` is at most `most_reserved`. They
  /// count as written at the next call.
  std::byte* reserve(std::byte* to, std::size_t size);

  void finish();

  static constexpr std::size_t most_reserved = 4096;

 private:
  static constexpr std::size_t line = 64;
  static constexpr std::size_t burst = 1024;

  __attribute__((noinline)) void append_large(const copy_order& next);
  __attribute__((noinline)) void move_to(std::byte* to);
  __attribute__((noinline)) void drain();

  bool streaming_;
  std::byte* start_ = nullptr;  ///< Where `buffer_` belongs. It is the start of a line.
  std::size_t foreign_ = 0;     ///< Bytes at its start that are somebody else's.
  std::size_t used_ = 0;
  alignas(line) std::byte buffer_[burst + most_reserved + 3 * line];
};

}  // namespace ferry::detail
