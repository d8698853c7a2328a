#include <ferry/cuda/check.h>
#include <ferry/cuda/passage.h>

namespace ferry::detail {

passage::passage(const char* what, order when, std::uint64_t& copies)
    : what_(what), when_(when), copies_(copies), is_busy_(when.how == order::blocking) {
  if (when.how != order::queued) return;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(when.stream, &status), what_);
  if (status == cudaStreamCaptureStatusNone) return;
  // Waiting for an event from before the capture is safe, but the default mode forbids it.
  check(cudaThreadExchangeStreamCaptureMode(&capture_mode_), what_);
  is_captured_ = true;
}

passage::~passage() {
  abandon();
  if (is_captured_) cudaThreadExchangeStreamCaptureMode(&capture_mode_);
}

void passage::abandon() noexcept {
  if (is_busy_ && !is_captured_ && cudaStreamSynchronize(when_.stream) != cudaSuccess)
    cudaGetLastError();
  is_busy_ = false;
}

void passage::follow_kernels() {
  if (when_.how == order::whole_device) check(cudaDeviceSynchronize(), what_);
}

void passage::zero(std::byte* device, const strip& part) {
  if (part.width == 0) return;
  is_busy_ = true;
  std::byte* const start = device + part.begin;
  check(part.rows == 1
            ? cudaMemsetAsync(start, 0, part.width, when_.stream)
            : cudaMemset2DAsync(start, part.pitch, 0, part.width, part.rows, when_.stream),
        what_);
}

void passage::copy(arena_ends ends, std::span<const strip> parts, cudaMemcpyKind kind) {
  std::byte* const to = kind == cudaMemcpyHostToDevice ? ends.device : ends.host;
  const std::byte* const from = kind == cudaMemcpyHostToDevice ? ends.host : ends.device;
  for (const strip& part : parts) {
    if (part.width != 0) queue(to + part.begin, from + part.begin, part, kind);
  }
}

void passage::copy_through(pinned_buffer& staging, std::byte* device, std::size_t size,
                           cudaMemcpyKind kind) {
  const bool is_up = kind == cudaMemcpyHostToDevice;
  queue(is_up ? device : staging.data(), is_up ? staging.data() : device, {0, size}, kind);
  staging.hold_until_done(when_.stream);
}

void passage::queue(std::byte* to, const std::byte* from, const strip& part, cudaMemcpyKind kind) {
  is_busy_ = true;
  check(part.rows == 1 ? cudaMemcpyAsync(to, from, part.width, kind, when_.stream)
                       : cudaMemcpy2DAsync(to, part.pitch, from, part.pitch, part.width, part.rows,
                                           kind, when_.stream),
        what_);
  ++copies_;
}

void passage::wait() {
  if (is_busy_) check(cudaStreamSynchronize(when_.stream), what_);
  is_busy_ = false;
}

void passage::finish(pinned_buffer& pinned) {
  if (when_.how != order::queued) {
    wait();
    return;
  }
  if (!is_captured_ && pinned.data() != nullptr) pinned.hold_until_done(when_.stream);
  is_busy_ = false;
}

}  // namespace ferry::detail
