#include <ferry/base/copy.h>
#include <ferry/base/parallel.h>
#include <ferry/base/threaded_bytes.h>

#include <cstring>

namespace ferry::detail {

void copy_on_threads(std::byte* to, std::span<const std::byte> from, unsigned threads) {
  const bool streaming = from.size() >= streaming_threshold;
  run_ranges(threads, from.size(), 256 << 10, [&](std::size_t first, std::size_t last) {
    copy_bytes(to + first, from.data() + first, last - first, streaming);
    finish_streaming();
  });
}

void zero_on_threads(std::span<std::byte> bytes, unsigned threads) {
  run_ranges(threads, bytes.size(), 1 << 20, [&](std::size_t first, std::size_t last) {
    std::memset(bytes.data() + first, 0, last - first);
  });
}

}  // namespace ferry::detail
