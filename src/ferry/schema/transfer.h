#pragma once

// This is all inline, so that the schema library builds without a CUDA toolkit.

#include <cuda_runtime_api.h>
#include <ferry/cuda/buffer.h>
#include <ferry/cuda/check.h>
#include <ferry/cuda/device.h>
#include <ferry/schema/parcel.h>

#include <cstddef>
#include <optional>

namespace ferry::detail {

/// A parcel of FlatBuffers in device memory, without its type.
class wire_transfer {
 public:
  using stream_or_none = std::optional<cudaStream_t>;

  /// Uploads, and waits for the copy.
  wire_transfer(wire_parcel::sources buffers, const wire_schema& schema, wire_parcel::form form,
                stream_or_none stream, const wire_options& options)
      : parcel_(buffers, schema, options, form),
        memory_(stream ? device_buffer(parcel_.size(), *stream) : device_buffer(parcel_.size())) {
    pinned_buffer staging(parcel_.size());
    parcel_.fill(staging.data(), buffers);
    copy(memory_.data(), staging.data(), cudaMemcpyHostToDevice, staging, stream);
    parcel_.admit(staging.data());  // While the copy runs.
    staging.wait();
  }

  const wire_parcel& parcel() const { return parcel_; }
  std::byte* data() const { return memory_.data(); }
  std::byte* root(std::size_t i) const { return data() + parcel_.root_position(i); }

  /// Waits for the stream, or else for the whole device, and brings the buffers back.
  void download(wire_parcel::targets buffers, stream_or_none stream) const {
    const device_scope scope(memory_.context().device);
    if (!stream) check(cudaDeviceSynchronize(), "waiting for kernels before a download");
    pinned_buffer staging(parcel_.size());
    copy(staging.data(), memory_.data(), cudaMemcpyDeviceToHost, staging, stream);
    staging.wait();
    parcel_.unload(staging.data(), buffers);
  }

 private:
  void copy(std::byte* to, const std::byte* from, cudaMemcpyKind kind, pinned_buffer& staging,
            stream_or_none stream) const {
    cudaStream_t queue = stream.value_or(nullptr);
    check(cudaMemcpyAsync(to, from, parcel_.size(), kind, queue), "copying FlatBuffers");
    staging.hold_until_done(queue);
  }

  wire_parcel parcel_;
  device_buffer memory_;
};

}  // namespace ferry::detail
