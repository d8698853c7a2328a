#pragma once

#include <cuda_runtime_api.h>
#include <ferry/cuda/buffer.h>
#include <ferry/cuda/stream.h>
#include <ferry/cuda/strips.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace ferry::detail {

/// An arena's first byte, on each side.
struct arena_ends {
  std::byte* host;
  std::byte* device;
};

/// The CUDA work of one call, on the current device. If the call ends early, the destructor waits
/// for what was queued, so that no copy outlives its memory.
class passage {
 public:
  /// Each copy adds one to `copies`. `what` names the call in errors.
  passage(const char* what, order when, std::uint64_t& copies);
  passage(const passage&) = delete;
  passage& operator=(const passage&) = delete;
  ~passage();

  order when() const { return when_; }

  /// Whether the work goes into a CUDA graph.
  bool is_captured() const { return is_captured_; }

  /// Waits for kernels on all streams, if the call has no stream.
  void follow_kernels();

  void zero(std::byte* device, const strip& part);
  void copy(arena_ends ends, std::span<const strip> parts, cudaMemcpyKind kind);

  /// Queues a copy, and keeps `staging` from reuse until it is done.
  void copy_through(pinned_buffer& staging, std::byte* device, std::size_t size,
                    cudaMemcpyKind kind);

  /// Waits for the work so far.
  void wait();

  /// Likewise after an error, before memory is freed.
  void abandon() noexcept;

  /// Ends the call: waits, or leaves the work to run and keeps `pinned` from reuse meanwhile.
  void finish(pinned_buffer& pinned);

 private:
  void queue(std::byte* to, const std::byte* from, const strip& part, cudaMemcpyKind kind);

  const char* what_;
  order when_;
  std::uint64_t& copies_;
  bool is_captured_ = false;
  bool is_busy_;  ///< The stream has work that this call must wait for.
  cudaStreamCaptureMode capture_mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace ferry::detail
