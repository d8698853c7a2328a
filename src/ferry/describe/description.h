#pragma once

#include <ferry/describe/entry.h>

#include <cstdint>
#include <type_traits>

// Finds what the macros have said about a type.

namespace ferry::detail {

template <class>
inline constexpr bool never = false;

template <class T>
concept described =
    requires { ferry_describe(tag<T>{}, static_cast<T*>(nullptr), static_cast<void*>(nullptr)); };

template <class T>
concept declared_plain = requires { ferry_plain(tag<T>{}); };

/// Plain bytes that kernels see as another type, as they do flatc's structs, whose own member
/// functions are for the host alone. `ferry_stand_in` is only declared, and returns that type.
template <class T>
concept has_stand_in = requires { ferry_stand_in(tag<T>{}); };

template <class T>
concept has_derived_list = requires { ferry_derived(tag<T>{}); };

template <class T>
using derived_list = decltype(ferry_derived(tag<T>{}));

template <class T>
constexpr auto description_of() {
  return ferry_describe(tag<T>{}, static_cast<T*>(nullptr), static_cast<void*>(nullptr));
}

template <class T>
using entries_of = typename decltype(description_of<T>())::list;

template <class T>
using bases_of = typename decltype(description_of<T>())::bases;

/// The struct with T's member names and `Map`'s member types, as a `members`. Were this a bare
/// `decltype`, nvcc 12.4 would take `members_of<...>::type` for that of any other such alias.
template <class T, class Map>
// NOLINTNEXTLINE(modernize-type-traits)
using members_of = typename std::type_identity<decltype(ferry_describe(
    tag<T>{}, static_cast<T*>(nullptr), static_cast<Map*>(nullptr)))>::type;

template <class Pointer>
struct member_pointer;

template <class Member, class Class>
struct member_pointer<Member Class::*> {
  using type = Member;
  using owner = Class;
};

template <class Entry>
using pointer_traits_of = member_pointer<std::remove_const_t<decltype(Entry::pointer)>>;

/// The declared type of an entry's member.
template <class Entry>
using member_type = typename pointer_traits_of<Entry>::type;

/// The class that declares it.
template <class Entry>
using owner_of = typename pointer_traits_of<Entry>::owner;

template <class... Bases>
struct inherit : Bases... {};

template <class... Entries>
inherit<Entries...>* inherit_all(type_list<Entries...>);

template <std::uint64_t Key, auto Pointer, unsigned Names, class Function>
entry<Key, Pointer, Names, Function> find_entry(entry<Key, Pointer, Names, Function>*);

/// The entry of T's description whose name has this key.
template <class T, std::uint64_t Key>
using entry_named = decltype(find_entry<Key>(inherit_all(entries_of<T>{})));

/// Every object that T's own rules name.
template <class... Entries>
constexpr unsigned names_of(type_list<Entries...>) {
  return (0U | ... | Entries::names);
}

}  // namespace ferry::detail
