#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace ferry {

/// Specialise this to make kernels see a container of your own as a `flat_vector`:
///
///     template <class T>
///     struct ferry::container<Buffer<T>> {
///       static auto elements(Buffer<T>& b) { return std::span(b.first, b.length); }
///       static void resize(Buffer<T>& b, std::size_t size) { b.set_length(size); }
///     };
///
/// `elements` gives a sized range of references to what the container owns. Without `resize`,
/// read-back refuses a change of size.
template <class Container>
struct container {};

/// `std::vector`, `std::basic_string`, `std::deque`, `std::list`, and whatever is made like them.
template <class Container>
  requires requires(Container& c) {
    c.get_allocator();
    c.resize(c.size());
    requires std::is_lvalue_reference_v<decltype(*c.begin())> || requires { c.flip(); };
  }
struct container<Container> {
  static Container& elements(Container& c) { return c; }

  static void resize(Container& c, std::size_t size)
    requires std::is_default_constructible_v<typename Container::value_type> &&
             std::is_move_constructible_v<typename Container::value_type>
  {
    c.resize(size);
  }
};

namespace detail {

template <class C>
concept adapted = requires(C& c) { container<C>::elements(c); };

template <class C>
using elements_of = decltype(container<C>::elements(std::declval<C&>()));

template <class C>
using element_of = std::iter_value_t<decltype(std::begin(std::declval<elements_of<C>&>()))>;

template <class C>
concept contiguous = requires(elements_of<C>& elements) {
  requires std::is_pointer_v<decltype(std::data(elements))>;
};

template <class C>
concept resizable = requires(C& c) { container<C>::resize(c, std::size_t{}); };

}  // namespace detail
}  // namespace ferry
