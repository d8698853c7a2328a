#pragma once

#include <ferry/schema/layout.h>
#include <ferry/schema/options.h>
#include <ferry/schema/verify.h>

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace ferry::detail {

/// The layout of FlatBuffers that travel in one copy: a `wire_batch` of their roots, then each
/// buffer, aligned as its schema asks, then `wire_tail` zeros. It holds no bytes itself and makes
/// no CUDA call.
class wire_parcel {
 public:
  using sources = std::span<const std::span<const std::byte>>;
  using targets = std::span<const std::span<std::byte>>;

  /// Whether errors name a buffer by its index.
  enum class form : bool { single, batch };

  /// The most that a schema may ask for. A parcel's first byte must be aligned to this.
  static constexpr std::size_t alignment = 256;

  /// Checks each buffer's size, prefix and identifier, and gives it a place.
  wire_parcel(sources buffers, const wire_schema& schema, const wire_options& options, form kind);

  std::size_t size() const { return size_; }
  std::size_t count() const { return places_.size(); }
  std::size_t buffer_size(std::size_t i) const { return places_[i].size; }

  /// Where the root table of buffer `i` lies. Throws if there is no such buffer.
  std::size_t root_position(std::size_t i) const;

  /// Writes all `size()` bytes of `parcel` from the constructor's buffers.
  void fill(std::byte* parcel, sources buffers) const;

  /// Verifies a filled parcel, unless the options say not to. Since it is the copies that are
  /// verified, the originals may lie at any address.
  void admit(const std::byte* parcel) const;

  /// Verifies a parcel that kernels had, which finds their lost writes too, and only then copies
  /// its buffers out.
  void unload(const std::byte* parcel, targets buffers) const;

 private:
  struct place {
    std::size_t position;
    std::size_t size;
    std::size_t root;
  };

  /// Calls `copy(i, first, size)` on pieces that cover every buffer, in threads if they are large.
  template <class Copy>
  void for_each_piece(Copy copy) const;

  std::string label(std::size_t i) const;
  void verify(const std::byte* parcel, wire_origin origin) const;

  wire_schema schema_;
  wire_options options_;
  form form_;
  std::vector<place> places_;
  std::size_t size_;
};

}  // namespace ferry::detail
