#pragma once

#include <cuda_runtime_api.h>
#include <ferry/cuda/device.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace ferry {

/// Frees the host, pinned and device memory that Ferry keeps for reuse. Live arenas are not
/// affected.
void release_caches() noexcept;

/// Sets how many bytes of idle memory Ferry may keep, pinned and on devices each. Until then it is
/// 2 GiB, or the last pinned buffer if that is larger. Returns the previous limit.
std::size_t set_cache_limit(std::size_t bytes) noexcept;

namespace detail {

/// What the address of all device memory is a multiple of.
inline constexpr std::size_t device_alignment = 256;

/// A block of memory, and what its next user must wait for.
struct allocation {
  static constexpr std::uint64_t any_stream = ~std::uint64_t{0};

  std::byte* data = nullptr;
  std::size_t capacity = 0;
  device_context context;
  std::size_t mapped = 0;  ///< Pinned memory: its capacity, and the unpinned pages that follow.
  std::size_t used =
      0;  ///< Device memory: the bytes that kernels of earlier users may still touch.
  std::uint64_t stream_id = any_stream;  ///< Device memory: the stream that may still use it.
  cudaEvent_t event = nullptr;           ///< Pinned memory: follows its last asynchronous copy.
  bool in_flight = false;                ///< Pinned memory: `event` may not have fired yet.
};

/// What both kinds of buffer share. They are move-only, and their bytes start with any value.
class pooled_buffer {
 public:
  std::byte* data() const { return block_.data + start_; }
  std::size_t size() const { return size_; }
  std::span<std::byte> bytes() const { return {data(), size()}; }
  const device_context& context() const { return block_.context; }

 protected:
  void swap(pooled_buffer& other) noexcept {
    std::swap(block_, other.block_);
    std::swap(start_, other.start_);
    std::swap(size_, other.size_);
  }

  allocation block_;       // NOLINT(readability-identifier-naming): private to the two below
  std::size_t start_ = 0;  // NOLINT(readability-identifier-naming)
  std::size_t size_ = 0;   // NOLINT(readability-identifier-naming)
};

/// Page-locked host memory from a pool, aligned to 4,096 bytes. Every device can copy from it.
class pinned_buffer : public pooled_buffer {
 public:
  pinned_buffer() = default;
  explicit pinned_buffer(std::size_t size) : pinned_buffer(size, size) {}

  /// Only the first `pinned` bytes can be copied. The rest are zero, and cost nothing while they
  /// are.
  pinned_buffer(std::size_t size, std::size_t pinned,
                const device_context& current = device_context::current());

  pinned_buffer(pinned_buffer&& other) noexcept { swap(other); }
  pinned_buffer& operator=(pinned_buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~pinned_buffer();

  /// Call after queueing a copy: the pool hands this memory to nobody until `stream` gets here.
  /// The stream belongs to the device that was current when the buffer was made.
  void hold_until_done(cudaStream_t stream);

  /// Whether the copy of the last `hold_until_done` is still to finish.
  bool in_flight();

  /// Waits for the copy of the last `hold_until_done`.
  void wait();
};

/// Memory of the current device from a pool, aligned to 256 bytes. It may be destroyed while
/// kernels still use it: the wait that cudaFree would make falls to the next user.
class device_buffer : public pooled_buffer {
 public:
  device_buffer() = default;

  /// For use on any stream. Waits for the device before it reuses memory. Small buffers take turns
  /// through a larger block, so that they seldom wait.
  explicit device_buffer(std::size_t size);

  /// For use in the order of `stream`. Reuses only that stream's memory, and so never waits.
  device_buffer(std::size_t size, cudaStream_t stream);

  device_buffer(device_buffer&& other) noexcept { swap(other); }
  device_buffer& operator=(device_buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~device_buffer();

  /// Says that the memory is used outside the order of the constructor's stream.
  void share_between_streams() { block_.stream_id = allocation::any_stream; }
};

}  // namespace detail
}  // namespace ferry
