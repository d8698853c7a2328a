#pragma once

#include <ferry/format/config.h>
#include <ferry/schema/offset.h>
#include <ferry/schema/optional.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

/// Marks `mutate_` functions. A kernel may ignore their result, since `download` reports the
/// failure. Host code has only the result.
#ifdef __CUDACC__
#define FERRY_MUTATOR __host__ __device__
#else
#define FERRY_MUTATOR [[nodiscard]]
#endif

// NOLINTBEGIN(readability-identifier-naming): the CamelCase names are flatc's.
namespace ferry {
namespace detail {

/// Set in a table's first word when a kernel wrote a field that the table omits. That word is the
/// distance to the vtable, which is even in every valid buffer. So the mark needs no memory of its
/// own, names the very table, and cannot pass any FlatBuffers verifier unnoticed.
inline constexpr std::int32_t lost_write_mark = 1;

template <class T>
inline constexpr T wire_nan = std::numeric_limits<T>::quiet_NaN();
template <class T>
inline constexpr T wire_infinity = std::numeric_limits<T>::infinity();

/// As `==`, except that NaNs are all the same and that the two zeros differ.
template <class T>
FERRY_HD bool same_value(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a == b ? std::signbit(a) == std::signbit(b) : std::isnan(a) && std::isnan(b);
  } else {
    return a == b;
  }
}

}  // namespace detail

/// The base of every generated table. A *slot* is a field's place in the vtable: `VT_NAME`.
class wire_table : detail::wire_in_place {
 public:
  /// Whether the buffer stores this field. Only a stored field can be changed.
  FERRY_HD bool CheckField(std::uint16_t slot) const { return position(slot) != 0; }

 protected:
  /// The bytes of a scalar or struct field, or null.
  template <class T>
  FERRY_HD T* address(std::uint16_t slot) const {
    const std::uint16_t at = position(slot);
    return at != 0 ? detail::wire_at<T>(this, at) : nullptr;
  }

  /// The table, string or vector that a field refers to, or `fallback`.
  template <class T, class Distance = std::uint32_t>
  FERRY_HD T* follow(std::uint16_t slot, T* fallback = nullptr) const {
    const std::uint16_t at = position(slot);
    return at != 0 ? detail::wire_at<const wire_offset<T, Distance>>(this, at)->get() : fallback;
  }

  template <class T>
  FERRY_HD T read(std::uint16_t slot, T fallback) const {
    const std::uint16_t at = position(slot);
    return at != 0 ? static_cast<T>(*detail::wire_at<stored<T>>(this, at)) : fallback;
  }

  template <class T>
  FERRY_HD wire_optional<T> read(std::uint16_t slot) const {
    const auto* value = address<stored<T>>(slot);
    return value != nullptr ? wire_optional<T>(static_cast<T>(*value)) : wire_optional<T>();
  }

  /// Writes a stored field. Otherwise returns false and, in a kernel, marks the table.
  template <class T>
  FERRY_HD bool write(std::uint16_t slot, T value) {
    if (auto* field = address<stored<T>>(slot)) {
      *field = value;
      return true;
    }
#ifdef __CUDA_ARCH__
    atomicOr(&to_vtable_, detail::lost_write_mark);
#endif
    return false;
  }

  /// As above, but an omitted field already reads as `fallback`, so writing that loses nothing.
  template <class T>
  FERRY_HD bool write(std::uint16_t slot, T value, T fallback) {
    return (detail::same_value(value, fallback) && !CheckField(slot)) || write(slot, value);
  }

 private:
  /// Any nonzero byte is true on the wire, whereas a C++ bool must be 0 or 1.
  template <class T>
  using stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

  /// The field's distance from the table, or 0. An older writer's vtable may end before `slot`.
  FERRY_HD std::uint16_t position(std::uint16_t slot) const {
    const std::ptrdiff_t back = to_vtable_ & ~detail::lost_write_mark;
    const auto* vtable = detail::wire_at<const std::uint16_t>(this, -back);
#ifdef __CUDA_ARCH__
    // Kernels are bound by chains of loads, and these two need not wait for each other.
    if (slot < detail::wire_tail) {
      const std::uint16_t entry = vtable[slot / 2];
      return slot < vtable[0] ? entry : std::uint16_t{0};
    }
#endif
    return slot < vtable[0] ? vtable[slot / 2] : std::uint16_t{0};
  }

  std::int32_t to_vtable_;
};

}  // namespace ferry
// NOLINTEND(readability-identifier-naming)
