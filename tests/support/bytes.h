#pragma once

#include <ferry/ferry.h>

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

namespace ferry::test {

/// An arena's bytes in a heap block of exactly their size, so that a sanitizer sees any overrun.
template <class T>
std::vector<std::byte> copy_of(const arena<T>& packed) {
  return {packed.bytes().begin(), packed.bytes().end()};
}

/// The bytes that `object` packs to. Graphs with equal values and equal sharing give equal bytes.
template <class T>
std::vector<std::byte> packed_bytes(const T& object, unsigned threads = 0) {
  return copy_of(pack(object, options{.threads = threads}));
}

/// Overwrites part of a flat member, as a stray write in a kernel would.
template <class Flat, class Value>
void scribble(Flat& member, Value value, std::size_t offset = 0) {
  std::memcpy(reinterpret_cast<std::byte*>(&member) + offset, &value, sizeof(value));
}

/// Whether `address` is inside `bytes`.
inline bool lies_in(const void* address, std::span<const std::byte> bytes) {
  return reinterpret_cast<std::size_t>(address) - reinterpret_cast<std::size_t>(bytes.data()) <
         bytes.size();
}

}  // namespace ferry::test
