#pragma once

#include <cstddef>
#include <cstdint>

namespace ferry {

/// The width of the length that precedes a buffer finished with `FinishSizePrefixed`.
enum class size_prefix : std::uint8_t { none = 0, bits32 = 4, bits64 = 8 };

/// How to take a FlatBuffer.
struct wire_options {
  /// `bits64` is what `FlatBufferBuilder64` writes; every other builder writes `bits32`.
  size_prefix prefix = size_prefix::none;

  /// Whether the buffer must carry the schema's `file_identifier`, if the schema has one.
  bool check_identifier = true;

  /// Whether to verify on the way in. Turn it off only for a buffer that you built or verified.
  bool verify = true;

  /// The most tables, strings and union values to verify, counting a shared one at each use. This
  /// stops a small buffer from taking exponential time. 0 means one per byte plus a million, which
  /// is four times what a buffer can hold without sharing.
  std::size_t max_objects = 0;

  /// The most threads to use. Zero means as many as the process may have. Small inputs use one.
  unsigned threads = 0;
};

}  // namespace ferry
