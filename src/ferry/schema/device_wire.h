#pragma once

#include <ferry/schema/open.h>
#include <ferry/schema/transfer.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace ferry {

/// A FlatBuffer in device memory, whose root is the generated table `Root`. Move-only.
template <class Root>
class device_wire {
 public:
  explicit device_wire(detail::wire_transfer transfer) : transfer_(std::move(transfer)) {}

  /// A device pointer, for kernels. Valid while this object, or one that it was moved to, lives.
  Root* root() & { return reinterpret_cast<Root*>(transfer_.root(0)); }
  const Root* root() const& { return reinterpret_cast<const Root*>(transfer_.root(0)); }
  void root() && = delete;

  /// The buffer's length in bytes, with any size prefix.
  std::size_t size() const { return transfer_.parcel().buffer_size(0); }

  /// Waits for `stream`, or without one for the whole device, and writes the buffer to `bytes`.
  /// Throws, and writes nothing, if a kernel damaged it or wrote a field that it omits.
  template <wire_bytes Bytes>
  void download(Bytes&& bytes, std::optional<cudaStream_t> stream = {}) const {
    const std::span<std::byte> target = detail::byte_span(bytes);
    transfer_.download({&target, 1}, stream);
  }

  /// As above, into a new vector.
  std::vector<std::uint8_t> download(std::optional<cudaStream_t> stream = {}) const {
    std::vector<std::uint8_t> bytes(size());
    download(bytes, stream);
    return bytes;
  }

 private:
  detail::wire_transfer transfer_;
};

/// Verifies a FlatBuffer and sends it to the current device in one copy, which is done on return.
/// `bytes` may lie at any address. Given a stream, use the result in that stream's order.
template <class Root, wire_bytes Bytes>
device_wire<Root> upload_wire(const Bytes& bytes, std::optional<cudaStream_t> stream,
                              const wire_options& options = {}) {
  const std::span<const std::byte> source = detail::byte_span(bytes);
  return device_wire<Root>({{&source, 1},
                            detail::schema_of<Root>(),
                            detail::wire_parcel::form::single,
                            stream,
                            options});
}

template <class Root, wire_bytes Bytes>
device_wire<Root> upload_wire(const Bytes& bytes, const wire_options& options = {}) {
  return upload_wire<Root>(bytes, std::nullopt, options);
}

}  // namespace ferry
