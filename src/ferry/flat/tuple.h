#pragma once

#include <ferry/flat/link.h>

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace ferry {

/// A `std::pair` in an arena.
template <class First, class Second>
struct flat_pair {
  First first;
  Second second;

  template <class A, class B>
  FERRY_HD bool operator==(const flat_pair<A, B>& other) const {
    return first == other.first && second == other.second;
  }
  template <class A, class B>
  FERRY_HD bool operator<(const flat_pair<A, B>& other) const {
    return first < other.first || (!(other.first < first) && second < other.second);
  }
  FERRY_HD friend void swap(flat_pair& a, flat_pair& b) noexcept {
    detail::swap_by_assignment(a, b);
  }
};

/// A `std::tuple` in an arena. Use `ferry::get<I>` or a structured binding to a reference.
template <class... Elements>
struct flat_tuple {
  FERRY_HD bool operator==(const flat_tuple&) const { return true; }
  FERRY_HD bool operator<(const flat_tuple&) const { return false; }
};

template <class Head, class... Tail>
struct flat_tuple<Head, Tail...> {
  Head head;
  flat_tuple<Tail...> tail;

  flat_tuple() = default;
  FERRY_HD flat_tuple(const Head& first, const Tail&... rest) : head(first), tail(rest...) {}

  template <std::size_t Index>
  FERRY_HD auto& get() {
    if constexpr (Index == 0) {
      return head;
    } else {
      return tail.template get<Index - 1>();
    }
  }
  template <std::size_t Index>
  FERRY_HD const auto& get() const {
    return const_cast<flat_tuple&>(*this).get<Index>();
  }

  FERRY_HD bool operator==(const flat_tuple& other) const {
    return head == other.head && tail == other.tail;
  }
  FERRY_HD bool operator<(const flat_tuple& other) const {
    return head < other.head || (!(other.head < head) && tail < other.tail);
  }
  FERRY_HD friend void swap(flat_tuple& a, flat_tuple& b) noexcept {
    detail::swap_by_assignment(a, b);
  }
};

/// The last element has no tail. An empty `[[no_unique_address]]` one would take up room in nvcc's
/// device code, and none on the host.
template <class Head>
struct flat_tuple<Head> {
  Head head;

  flat_tuple() = default;
  FERRY_HD flat_tuple(const Head& first) : head(first) {}

  template <std::size_t Index>
    requires(Index == 0)
  FERRY_HD auto& get() {
    return head;
  }
  template <std::size_t Index>
    requires(Index == 0)
  FERRY_HD const auto& get() const {
    return head;
  }

  FERRY_HD bool operator==(const flat_tuple& other) const { return head == other.head; }
  FERRY_HD bool operator<(const flat_tuple& other) const { return head < other.head; }
  FERRY_HD friend void swap(flat_tuple& a, flat_tuple& b) noexcept {
    detail::swap_by_assignment(a, b);
  }
};

/// An element of a flat tuple, or the active alternative of a flat variant.
template <std::size_t Index, class Flat>
FERRY_HD auto get(Flat& flat) -> decltype(flat.template get<Index>()) {
  return flat.template get<Index>();
}

}  // namespace ferry

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings look these up.
template <class... Elements>
struct std::tuple_size<ferry::flat_tuple<Elements...>>
    : std::integral_constant<std::size_t, sizeof...(Elements)> {};

template <std::size_t Index, class... Elements>
struct std::tuple_element<Index, ferry::flat_tuple<Elements...>>
    : std::tuple_element<Index, std::tuple<Elements...>> {};
// NOLINTEND(bugprone-std-namespace-modification)
