#pragma once

#include <cuda_runtime_api.h>

#include <concepts>
#include <cstdint>

namespace ferry {

/// A stream argument: a `cudaStream_t`, or a wrapper of one such as `cuda::stream_ref`.
class stream_view {
 public:
  stream_view(cudaStream_t stream) : handle_(stream) {}

  template <class Stream>
    requires std::convertible_to<const Stream&, cudaStream_t>
  stream_view(const Stream& stream) : handle_(stream) {}

  template <class Stream>
    requires(!std::convertible_to<const Stream&, cudaStream_t>) && requires(const Stream& stream) {
      { stream.get() } -> std::same_as<cudaStream_t>;
    }
  stream_view(const Stream& stream) : handle_(stream.get()) {}

  cudaStream_t get() const { return handle_; }

 private:
  cudaStream_t handle_;
};

namespace detail {

/// Where a transfer stands among the device's other work.
struct order {
  enum mode : std::uint8_t {
    whole_device,  ///< After all of it. The call returns with the transfer done.
    blocking,      ///< On `stream`. The call returns with the transfer done.
    queued,        ///< On `stream`. The call returns at once.
  };

  static order on(stream_view stream) { return {blocking, stream.get()}; }
  static order async(stream_view stream) { return {queued, stream.get()}; }

  mode how = whole_device;
  cudaStream_t stream = nullptr;
};

}  // namespace detail

/// The last argument of a call that returns with its work done. With a stream, the work follows
/// that stream's. Without, it follows all of the device's.
class optional_stream {
 public:
  optional_stream() = default;
  optional_stream(cudaStream_t stream) : order_(detail::order::on(stream)) {}

  template <std::convertible_to<stream_view> Stream>
  optional_stream(const Stream& stream) : order_(detail::order::on(stream)) {}

  operator detail::order() const { return order_; }

 private:
  detail::order order_;
};

}  // namespace ferry
