#pragma once

#include <ferry/format/config.h>
#include <ferry/schema/offset.h>
#include <ferry/schema/sequence.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// NOLINTBEGIN(readability-identifier-naming): the CamelCase names are flatc's.
namespace ferry {

/// A FlatBuffers vector in place: a length, then the elements. `Element` is a scalar, an enum, a
/// struct, or a `wire_offset` to a table, a string or (as `void`) a union's value.
template <class Element, class Length = std::uint32_t>
class wire_vector : detail::wire_in_place,
                    public detail::wire_sequence<wire_vector<Element, Length>, Element> {
  template <class E>
  using object = std::remove_pointer_t<decltype(detail::wire_element(static_cast<E*>(nullptr)))>;

 public:
  FERRY_HD Length size() const { return size_; }
  FERRY_HD const Element* data() const { return detail::wire_at<Element>(this, sizeof(Length)); }
  FERRY_HD Element* data() { return detail::wire_at<Element>(this, sizeof(Length)); }

  /// An element of a vector of unions. The parallel `_type` vector says what `T` is.
  template <class T>
  FERRY_HD const T* GetAs(std::size_t i) const {
    return static_cast<const T*>(this->Get(i));
  }
  template <class T>
  FERRY_HD T* GetMutableAs(std::size_t i) {
    return static_cast<T*>(this->GetMutableObject(i));
  }

  /// The table or struct whose `(key)` field equals `key`, or null. The vector must be sorted.
  template <class E = Element>
  FERRY_HD const object<E>* LookupByKey(typename object<E>::ferry_key key) const {
    Length low = 0;
    Length high = size_;
    while (low < high) {
      const Length middle = low + (high - low) / 2;
      const int order = this->Get(middle)->KeyCompareWithValue(key);
      if (order == 0) return this->Get(middle);
      if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return nullptr;
  }
  template <class E = Element>
  FERRY_HD object<E>* MutableLookupByKey(typename object<E>::ferry_key key) {
    return const_cast<object<E>*>(LookupByKey(key));
  }

 private:
  Length size_;
};

/// A vector declared `(vector64)`.
template <class Element>
using wire_vector64 = wire_vector<Element, std::uint64_t>;

namespace detail {

/// What an omitted field declared `= []` reads as.
template <class Vector>
FERRY_HD const Vector* empty_wire_vector() {
  static constexpr std::uint64_t length = 0;  // Zero at either width.
  return wire_at<const Vector>(&length, 0);
}

/// The root of the buffer in a `(nested_flatbuffer)` field, or null if the field is omitted.
template <class T, class Bytes>
FERRY_HD T* nested_wire_root(const Bytes* bytes) {
  return bytes != nullptr ? wire_root<T>(bytes->data()) : nullptr;
}

/// Negative, zero or positive as key `a` sorts before, with or after `b`.
template <class T>
FERRY_HD int compare_keys(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

}  // namespace detail
}  // namespace ferry
// NOLINTEND(readability-identifier-naming)
