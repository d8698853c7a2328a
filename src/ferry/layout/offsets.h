#pragma once

#include <ferry/layout/flat.h>
#include <ferry/layout/layout.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// Where members and bases lie, in both geometries.

namespace ferry::detail {

/// In the Itanium ABI, a pointer to a data member is its offset.
template <class Class, class Member, class Owner>
FERRY_INLINE std::uint64_t offset_in(Member Owner::* pointer) {
  return std::bit_cast<std::uint64_t>(static_cast<Member Class::*>(pointer));
}

template <std::size_t Index, class T>
struct numbered {};

template <class Sequence, class... Types>
struct all_numbered;
template <std::size_t... Index, class... Types>
struct all_numbered<std::index_sequence<Index...>, Types...> : numbered<Index, Types>... {};

template <std::size_t Index, class T>
T select(numbered<Index, T>*);

template <std::size_t Index, class... Types>
auto type_at(type_list<Types...>) -> decltype(select<Index>(
    static_cast<all_numbered<std::index_sequence_for<Types...>, Types...>*>(nullptr)));

template <class Struct, auto... Pointers>
type_list<std::integral_constant<decltype(Pointers), Pointers>...> pointers_in(
    members<Struct, Pointers...>);

template <class T, std::size_t Index>
inline measure member_offset() {
  const std::uint64_t host = offset_in<T>(decltype(type_at<Index>(entries_of<T>{}))::pointer);
  if constexpr (std::is_same_v<flat_with<T>, T>) {
    return {host, host};
  } else {
    using pointer = decltype(type_at<Index>(pointers_in(flat_members<T>{})));
    return {host, offset_in<flat_struct<T>>(pointer::value)};
  }
}

/// The distance from an object to the part of it that `find` gives. `find` only forms an address.
template <class T, class Find>
std::uint64_t distance_to(Find find) {
  constexpr std::uintptr_t somewhere = 16 * max_alignment;
  std::uintptr_t start = somewhere;
  asm("" : "+r"(start));  // Keeps the compiler from warning about a fixed address.
  return reinterpret_cast<std::uintptr_t>(find(reinterpret_cast<T*>(start))) - somewhere;
}

template <class T, class Base>
measure base_offset() {
  static_assert(requires(Base* base) { static_cast<T*>(base); },
                "ferry: ferry::base needs a public base that is not virtual");
  return {distance_to<T>([](T* object) -> Base* { return object; }),
          distance_to<flat_with<T>>([](flat_with<T>* object) -> flat_with<Base>* { return object; })};
}

template <class T>
inline measure size_of() {
  return {sizeof(T), sizeof(flat_with<T>)};
}

}  // namespace ferry::detail
