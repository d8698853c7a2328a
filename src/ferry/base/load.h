#pragma once

#include <ferry/format/config.h>

#include <cstddef>
#include <cstring>

// Reads and writes bytes as a value, whatever their alignment and type.

namespace ferry::detail {

template <class T>
FERRY_INLINE T load(const std::byte* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

template <class T>
FERRY_INLINE void store(std::byte* address, T value) {
  std::memcpy(address, &value, sizeof(T));
}

}  // namespace ferry::detail
