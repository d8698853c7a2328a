#pragma once

#include <ferry/flat/atomic.h>
#include <ferry/flat/compact_vector.h>
#include <ferry/flat/string.h>
#include <ferry/flat/vector.h>
#include <ferry/format/header.h>

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

namespace ferry {

/// A handle, passed by value, to the region of an arena that `options::spare` reserves. Many
/// threads may allocate from it at once. What a vector or smart pointer holds from it comes back
/// as ordinary host memory. A request that does not fit fails, and read-back then throws with the
/// size needed.
class spare {
 public:
  FERRY_HD explicit spare(detail::spare_header* region) : region_(region) {}

  /// `count` value-initialised objects of a flat type, or null.
  template <class Flat>
  FERRY_HD Flat* allocate(std::size_t count = 1) const {
    constexpr std::uint64_t unit = sizeof(detail::spare_header);
    constexpr std::uint64_t slack = alignof(Flat) > unit ? alignof(Flat) - unit : 0;
    constexpr std::uint64_t most = detail::max_bytes / sizeof(Flat);
    const std::uint64_t bytes =
        detail::align_up((count < most ? count : most) * sizeof(Flat), unit) + slack;
    if (detail::atomic_load(region_->wanted) > detail::max_bytes) return nullptr;
    const std::uint64_t offset = detail::atomic_add(region_->wanted, bytes);
    if (offset + bytes > region_->size) return nullptr;

    auto* const objects = reinterpret_cast<Flat*>(
        detail::align_up(reinterpret_cast<std::uintptr_t>(region_) + offset, alignof(Flat)));
    for (std::size_t i = 0; i < count; ++i) ::new (objects + i) Flat{};
    return objects;
  }

  /// Gives `vector` `count` new elements in place of those it had. Returns whether they fitted.
  template <class Vector, class Flat = typename Vector::value_type>
    requires std::is_same_v<Vector, flat_vector<Flat>> ||
             std::is_same_v<Vector, compact_vector<Flat>>
  FERRY_HD bool assign(Vector& vector, std::size_t count) const {
    Flat* const elements = allocate<Flat>(count);
    if (elements != nullptr) vector.assign(elements, count);
    return elements != nullptr;
  }

  /// Gives `string` `count` new characters, all zero. Returns whether they fitted.
  template <class Char>
  FERRY_HD bool assign(flat_string<Char>& string, std::size_t count) const {
    Char* const text = allocate<Char>(count < detail::max_bytes ? count + 1 : count);
    if (text != nullptr) string.assign(text, count);
    return text != nullptr;
  }

 private:
  detail::spare_header* region_;
};

}  // namespace ferry
