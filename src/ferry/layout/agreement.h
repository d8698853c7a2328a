#pragma once

#include <ferry/describe/kind.h>

#include <cstddef>
#include <cstdint>

// Catches a type whose layout differs between source files, as it may when it is declared under
// `#ifdef __CUDACC__`. Each file that names `flat<T>` reports what it sees, before main.

namespace ferry::detail {

/// Records one file's view of a type. Always returns true.
bool note_layout(const void* identity, std::uint64_t signature) noexcept;

/// Whether every file has seen the same.
bool layouts_agree(const void* identity);

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return (hash ^ value) * 0x100'0000'01b3;
}

template <class... Entries>
constexpr std::uint64_t mix_members(std::uint64_t hash, type_list<Entries...>) {
  ((hash = mix(mix(hash, Entries::key), sizeof(member_type<Entries>))), ...);
  return hash;
}

template <class T>
constexpr std::uint64_t signature_of() {
  constexpr std::uint64_t outside = mix(mix(key_of(""), sizeof(T)), alignof(T));
  if constexpr (described<T>) {
    return mix_members(outside, entries_of<T>{});
  } else {
    return outside;
  }
}

/// The linker keeps one of these for each signature, and so one for each different view.
template <class T, std::uint64_t Signature>
inline const bool layout_note = note_layout(&type_identity_tag<T>, Signature);

template <const bool*>
struct use_note {};

template <class T, class Flat>
struct noted {
  using type = Flat;
#ifndef __CUDA_ARCH__
  using note = use_note<&layout_note<T, signature_of<T>()>>;
#endif
};

}  // namespace ferry::detail
