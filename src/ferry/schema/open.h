#pragma once

#include <ferry/schema/layout.h>
#include <ferry/schema/offset.h>
#include <ferry/schema/options.h>
#include <ferry/schema/verify.h>

#include <cstddef>
#include <span>
#include <type_traits>

namespace ferry {

/// Contiguous bytes: a `std::vector<uint8_t>`, `std::string`, span, `DetachedBuffer` and so on.
template <class Bytes>
concept wire_bytes = requires(Bytes& bytes) {
  bytes.size();
  requires sizeof(*bytes.data()) == 1;
};

namespace detail {

template <wire_bytes Bytes>
auto byte_span(Bytes& bytes) {
  const std::span typed(bytes.data(), bytes.size());
  if constexpr (std::is_const_v<typename decltype(typed)::element_type>) {
    return std::as_bytes(typed);
  } else {
    return std::as_writable_bytes(typed);
  }
}

}  // namespace detail

/// Verifies a FlatBuffer whose root is the generated table `Root`, and returns that root. It
/// borrows `bytes`, and is `const` if they are. Throws `ferry::error` with the path of a fault.
template <class Root, wire_bytes Bytes>
auto* open_wire(Bytes& bytes, const wire_options& options = {}) {
  const auto span = detail::byte_span(bytes);
  const auto schema = detail::schema_of<Root>();
  const auto buffer = detail::frame_wire(span, schema, options, schema.root->name);
  if (options.verify) {
    detail::verify_wire(buffer, schema, options, schema.root->name, detail::wire_origin::writer);
  }
  constexpr bool read_only = std::is_const_v<typename decltype(span)::element_type>;
  return wire_root<std::conditional_t<read_only, const Root, Root>>(
      buffer.data(), static_cast<std::ptrdiff_t>(options.prefix));
}

/// As above, for a span made on the spot. Other temporaries are refused: the root would dangle.
template <class Root, class Byte, std::size_t Extent>
auto* open_wire(std::span<Byte, Extent>&& bytes, const wire_options& options = {}) {
  return open_wire<Root>(bytes, options);
}

}  // namespace ferry
