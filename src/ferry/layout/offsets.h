#pragma once

#include <ferry/layout/flat.h>
#include <ferry/layout/layout.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

// Where members and bases lie, in both geometries.

namespace ferry::detail {

/// Spelled as an alias because nvcc rewrites the declarator with parentheses that g++ warns about.
template <class Class, class Member>
using pointer_into = Member Class::*;

/// A pointer to a data member of `Class`, in memory. In the Itanium ABI its bits are the offset.
template <class Class, auto Pointer>
inline constexpr pointer_into<Class, typename member_pointer<decltype(Pointer)>::type>
    stored_offset = Pointer;

struct stored_measure {
  FERRY_INLINE measure load() const {
    measure result;
    std::memcpy(&result[host_geometry], host, sizeof(std::uint64_t));
    std::memcpy(&result[flat_geometry], flat, sizeof(std::uint64_t));
    return result;
  }

  const void* host;
  const void* flat;
};

template <class T, class Entries, class Flat>
struct offset_table;

template <class T, class... Entries, class Struct, auto... Pointers>
struct offset_table<T, type_list<Entries...>, members<Struct, Pointers...>> {
  static constexpr stored_measure of[sizeof...(Entries) + 1] = {
      {&stored_offset<T, Entries::pointer>, &stored_offset<flat_struct<T>, Pointers>}...};
};

template <class T, class... Entries>
struct offset_table<T, type_list<Entries...>, T> {
  static constexpr stored_measure of[sizeof...(Entries) + 1] = {
      {&stored_offset<T, Entries::pointer>, &stored_offset<T, Entries::pointer>}...};
};

template <class T>
constexpr auto find_offsets() {
  if constexpr (std::is_same_v<flat_with<T>, T>) {
    return offset_table<T, entries_of<T>, T>{};
  } else {
    return offset_table<T, entries_of<T>, flat_members<T>>{};
  }
}

/// `of` has the offsets of T's described members, in the order of their entries.
template <class T>
using offsets_in = decltype(find_offsets<T>());

template <class T>
inline measure member_offset(std::size_t index) {
  return offsets_in<T>::of[index].load();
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
  static_assert(
      requires(Base* base) { static_cast<T*>(base); },
      "ferry: ferry::base needs a public base that is not virtual");
  return {
      distance_to<T>([](T* object) -> Base* { return object; }),
      distance_to<flat_with<T>>([](flat_with<T>* object) -> flat_with<Base>* { return object; })};
}

/// In a pair or a tuple, of the host or flat.
template <std::size_t Index, class Tuple>
std::uint64_t part_offset() {
  return distance_to<Tuple>([](Tuple * tuple)->const volatile void* {
    if constexpr (requires { tuple->head; }) {
      return std::addressof(tuple->template get<Index>());
    } else if constexpr (!requires { tuple->second; }) {
      return std::addressof(std::get<Index>(*tuple));
    } else if constexpr (Index == 0) {
      return std::addressof(tuple->first);
    } else {
      return std::addressof(tuple->second);
    }
  });
}

template <class T>
inline measure size_of() {
  return {sizeof(T), sizeof(flat_with<T>)};
}

}  // namespace ferry::detail
