#pragma once

#include <ferry/describe/kind.h>
#include <ferry/format/config.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// Catches a type whose layout differs between source files, as it may when it is declared under
// `#ifdef __CUDACC__`. Each file that names `flat<T>` reports what it sees, before main.
//
// The linker would keep only one file's copy of an inline function or variable, so all that
// depends on a file's view of a type has internal linkage.

namespace ferry::detail {

/// What a file sees of a type or of one of its members.
struct sighting {
  std::uint64_t outline;
  std::uint64_t name = 0;
  const void* member_pointer = nullptr;
};

/// Records one file's view of a type. Always returns true.
bool note_layout(const void* identity, const sighting* parts, std::size_t count) noexcept;

/// Whether every file has seen the same.
bool layouts_agree(const void* identity);

template <class T>
static constexpr std::uint64_t outline_bits =
    sizeof(T) << 16 | alignof(T) << 1 | std::is_floating_point_v<std::remove_all_extents_t<T>>;

template <auto Pointer>
static constexpr auto pointer_here = Pointer;

template <class Member>
static constexpr sighting sighting_of = {outline_bits<Member>};

template <std::uint64_t Key, auto Pointer, unsigned Names, class Function>
constexpr sighting sighting_of<entry<Key, Pointer, Names, Function>> = {
    outline_bits<typename member_pointer<decltype(Pointer)>::type>, Key, &pointer_here<Pointer>};

template <class T, class... Parts>
static constexpr sighting sightings[1 + sizeof...(Parts)] = {{outline_bits<T>},
                                                             sighting_of<Parts>...};

template <class T, class... Parts>
static FERRY_INLINE bool note_parts(type_list<Parts...>) noexcept {
  return note_layout(&type_identity_tag<T>, sightings<T, Parts...>, 1 + sizeof...(Parts));
}

template <class T>
constexpr auto parts_of() {
  if constexpr (kind_is<T, kind::described>) {
    return entries_of<T>{};
  } else if constexpr (kind_is<T, kind::aggregate>) {
    return member_types<T>{};
  } else {
    return type_list<>{};
  }
}

template <class T>
static const bool layout_note = note_parts<T>(decltype(parts_of<T>()){});

template <const bool*>
struct use_note {};

/// `Flat` is the flat type of `T`. Naming this makes the file report its view of `T`.
template <class T, class Flat>
struct noted {
  using type = Flat;
#ifndef __CUDA_ARCH__
  using note = use_note<&layout_note<T>>;
#endif
};

}  // namespace ferry::detail
