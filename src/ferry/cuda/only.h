#pragma once

#include <ferry/describe/kind.h>

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

namespace ferry {
namespace detail {

/// The host memory of a member, an element or some elements.
using host_part = std::span<const std::byte>;

template <class Part>
host_part part_of(Part&& part) {
  if constexpr (kind_is<std::remove_reference_t<Part>, kind::span>) {
    return std::as_bytes(part);
  } else {
    static_assert(std::is_lvalue_reference_v<Part>,
                  "ferry: only() names members of the object, and a temporary is none; for some "
                  "elements, pass a std::span");
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer member is a part too.
    return {reinterpret_cast<const std::byte*>(std::addressof(part)), sizeof(part)};
  }
}

}  // namespace detail

/// The result of `ferry::only`.
template <std::size_t Count>
struct selection {
  std::array<detail::host_part, Count> parts;
};

/// Limits an `update` or `download` to some parts of its object, and all that they lead to. A part
/// is a member or an element at any depth, or a `std::span` of elements:
///
///     on_gpu.update(fluid, ferry::only(fluid.time, std::span(fluid.cells).first(100)));
template <class... Parts>
selection<sizeof...(Parts)> only(Parts&&... parts) {
  return {{detail::part_of(static_cast<Parts&&>(parts))...}};
}

}  // namespace ferry
