#pragma once

#include <ferry/format/config.h>

#include <cstddef>
#include <cstdint>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Ferry reads FlatBuffers in place, which needs a little-endian host"
#endif

namespace ferry {
namespace detail {

/// The `T` that lies `distance` bytes from `from`. Stepping by pointer, never through an integer,
/// lets nvcc keep track of the address space and emit global loads.
template <class T>
FERRY_HD T* wire_at(const void* from, std::ptrdiff_t distance) {
  return reinterpret_cast<T*>(const_cast<char*>(static_cast<const char*>(from)) + distance);
}

/// On a device, this many readable bytes follow a buffer.
inline constexpr std::size_t wire_tail = 64;

/// A base for views of a buffer's bytes, which mean nothing at another address.
struct wire_in_place {
  wire_in_place() = default;
  wire_in_place(const wire_in_place&) = delete;
  wire_in_place& operator=(const wire_in_place&) = delete;
};

}  // namespace detail

/// FlatBuffers' reference to a table, string or vector: a distance forward from its own address.
template <class T, class Distance = std::uint32_t>
struct wire_offset : detail::wire_in_place {
  Distance distance;

  FERRY_HD T* get() const {
    return detail::wire_at<T>(this, static_cast<std::ptrdiff_t>(distance));
  }
};

/// The root table of the buffer at `buffer`, unverified. `prefix` is the size of its size prefix.
template <class T>
FERRY_HD T* wire_root(const void* buffer, std::ptrdiff_t prefix = 0) {
  return detail::wire_at<const wire_offset<T>>(buffer, prefix)->get();
}

}  // namespace ferry
