#pragma once

#include <ferry/format/config.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

/// Inlined into one kernel, the readers of all the schemas are slow to compile.
#define OUT_OF_LINE __attribute__((noinline)) FERRY_HD

namespace conformance {

/// One value that a reader saw, and the field that it came from.
struct reading {
  std::uint64_t field;
  std::uint64_t bits;
};

/// Records readings, in a kernel too. It counts those that do not fit.
struct trace {
  reading* readings;
  std::size_t capacity;
  std::size_t count = 0;

  OUT_OF_LINE void record(int field, std::uint64_t bits) {
    if (count < capacity) readings[count] = {static_cast<std::uint64_t>(field), bits};
    ++count;
  }

  template <class T>
  FERRY_HD void scalar(int field, T value) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    record(field, bits);
    record(field, sizeof value);
  }

  FERRY_HD bool present(int field, const void* pointer) {
    record(field, pointer != nullptr ? 1 : 0);
    return pointer != nullptr;
  }

  template <class Optional>
  FERRY_HD void optional(int field, const Optional& value) {
    scalar(field, value.has_value());
    if (value) scalar(field, *value);
  }

  template <class String>
  FERRY_HD void text(int field, const String* string) {
    if (!present(field, string)) return;
    for (std::size_t i = 0; i <= string->size(); ++i) record(field, string->c_str()[i]);
  }
};

}  // namespace conformance
