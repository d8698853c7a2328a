#pragma once

#include <ferry/format/config.h>
#include <ferry/schema/offset.h>

#include <cstddef>
#include <iterator>
#include <type_traits>

// NOLINTBEGIN(readability-identifier-naming): the CamelCase names are flatc's.
namespace ferry::detail {

template <class Element>
inline constexpr bool is_wire_offset = false;
template <class T, class Distance>
inline constexpr bool is_wire_offset<wire_offset<T, Distance>> = true;

/// An element as flatc's accessors hand it out: a scalar itself, anything else by pointer. Here a
/// scalar comes by reference, so that kernels can assign it and use atomics on it.
template <class Element>
FERRY_HD decltype(auto) wire_element(Element* at) {
  if constexpr (std::is_scalar_v<Element>) {
    return *at;
  } else if constexpr (!is_wire_offset<std::remove_const_t<Element>>) {
    return at;
  } else if constexpr (std::is_const_v<Element>) {
    return static_cast<const std::remove_pointer_t<decltype(at->get())>*>(at->get());
  } else {
    return at->get();
  }
}

/// Walks structs or offsets, and yields pointers to the objects.
template <class Element>
class wire_iterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using iterator_concept = std::forward_iterator_tag;
  using value_type = decltype(wire_element(static_cast<Element*>(nullptr)));
  using difference_type = std::ptrdiff_t;

  wire_iterator() = default;
  FERRY_HD explicit wire_iterator(Element* at) : at_(at) {}

  FERRY_HD value_type operator*() const { return wire_element(at_); }
  FERRY_HD value_type operator->() const { return wire_element(at_); }
  FERRY_HD wire_iterator& operator++() { return *this = wire_iterator(at_ + 1); }
  FERRY_HD wire_iterator operator++(int) { return wire_iterator(at_++); }
  FERRY_HD bool operator==(const wire_iterator& other) const { return at_ == other.at_; }

 private:
  Element* at_ = nullptr;
};

template <class Element>
FERRY_HD auto wire_iterate(Element* at) {
  if constexpr (std::is_scalar_v<Element>) {
    return at;
  } else {
    return wire_iterator<Element>(at);
  }
}

/// The operations that vectors, strings and fixed arrays share, in terms of `Self`'s `data()` and
/// `size()`. Indices are not checked.
template <class Self, class Element>
class wire_sequence {
 public:
  FERRY_HD bool empty() const { return self().size() == 0; }

  /// A scalar's value, or a pointer to a struct, table or string.
  FERRY_HD auto Get(std::size_t i) const { return (*this)[i]; }
  FERRY_HD decltype(auto) operator[](std::size_t i) const {
    return wire_element(self().data() + i);
  }
  FERRY_HD decltype(auto) operator[](std::size_t i) { return wire_element(self().data() + i); }
  FERRY_HD auto* GetMutableObject(std::size_t i) { return (*this)[i]; }

  template <class Enum>
  FERRY_HD Enum GetEnum(std::size_t i) const {
    return static_cast<Enum>(Get(i));
  }

  /// Overwrites a scalar or a struct.
  FERRY_HD void Mutate(std::size_t i, const Element& value) { self().data()[i] = value; }

  FERRY_HD auto begin() const { return wire_iterate(self().data()); }
  FERRY_HD auto end() const { return wire_iterate(self().data() + self().size()); }
  FERRY_HD auto begin() { return wire_iterate(self().data()); }
  FERRY_HD auto end() { return wire_iterate(self().data() + self().size()); }

 private:
  FERRY_HD const Self& self() const { return static_cast<const Self&>(*this); }
  FERRY_HD Self& self() { return static_cast<Self&>(*this); }
};

}  // namespace ferry::detail
// NOLINTEND(readability-identifier-naming)
