#pragma once

#include <ferry/schema/batch.h>
#include <ferry/schema/open.h>
#include <ferry/schema/transfer.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace ferry {
namespace detail {

template <class Byte, class Buffers>
std::vector<std::span<Byte>> byte_spans(Buffers& buffers) {
  using element = decltype(*std::begin(buffers));
  static_assert(std::is_lvalue_reference_v<element> || std::is_trivially_destructible_v<element>,
                "ferry: this range makes its buffers on the spot; keep them in a container");
  std::vector<std::span<Byte>> spans;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): the range may have no size.
  for (auto&& bytes : buffers) spans.push_back(byte_span(bytes));
  return spans;
}

}  // namespace detail

/// Several FlatBuffers with one root type, in one block of device memory. Move-only.
template <class Root>
class device_wire_batch {
 public:
  explicit device_wire_batch(detail::wire_transfer transfer) : transfer_(std::move(transfer)) {}

  /// The number of buffers.
  std::size_t size() const { return transfer_.parcel().count(); }

  /// A device pointer to all the roots, for a kernel that works on the whole batch.
  wire_batch<Root>* roots() & { return reinterpret_cast<wire_batch<Root>*>(transfer_.data()); }
  const wire_batch<Root>* roots() const& { return const_cast<device_wire_batch&>(*this).roots(); }
  void roots() && = delete;

  /// A device pointer to the root of buffer `i`. Throws if there is none.
  Root* root(std::size_t i) & { return reinterpret_cast<Root*>(transfer_.root(i)); }
  const Root* root(std::size_t i) const& { return const_cast<device_wire_batch&>(*this).root(i); }
  void root(std::size_t i) && = delete;

  /// As `device_wire::download`, for a range of `size()` buffers. It writes all of them or none.
  template <class Buffers>
    requires requires(Buffers& buffers) { std::begin(buffers); }
  void download(Buffers&& buffers, std::optional<cudaStream_t> stream = {}) const {
    transfer_.download(detail::byte_spans<std::byte>(buffers), stream);
  }

  /// As above, into new vectors.
  std::vector<std::vector<std::uint8_t>> download(std::optional<cudaStream_t> stream = {}) const {
    std::vector<std::vector<std::uint8_t>> buffers(size());
    for (std::size_t i = 0; i < size(); ++i) buffers[i].resize(transfer_.parcel().buffer_size(i));
    download(buffers, stream);
    return buffers;
  }

 private:
  detail::wire_transfer transfer_;
};

/// As `upload_wire`, for a range of buffers, which all go in one copy.
template <class Root, class Buffers>
device_wire_batch<Root> upload_wire_batch(Buffers&& buffers, std::optional<cudaStream_t> stream,
                                          const wire_options& options = {}) {
  return device_wire_batch<Root>({detail::byte_spans<const std::byte>(buffers),
                                  detail::schema_of<Root>(), detail::wire_parcel::form::batch,
                                  stream, options});
}

template <class Root, class Buffers>
device_wire_batch<Root> upload_wire_batch(Buffers&& buffers, const wire_options& options = {}) {
  return upload_wire_batch<Root>(buffers, std::nullopt, options);
}

}  // namespace ferry
