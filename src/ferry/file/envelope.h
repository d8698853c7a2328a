#pragma once

#include <ferry/base/function_ref.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// The outer layer of a file: a header, three sections and a checksum. docs/format.md draws it.

namespace ferry::detail {

/// The first bytes of every file. The types follow it, and the outline follows them.
struct file_header {
  /// As in PNG, the first and last bytes do not survive a copy in text mode.
  static constexpr std::array<char, 8> ferry_magic = {'\x89', 'F', 'E', 'R', 'R', 'Y', '\r', '\n'};
  static constexpr std::uint64_t current_version = 1;

  std::array<char, 8> magic = ferry_magic;
  std::uint64_t version = current_version;
  std::uint64_t types_size = 0;
  std::uint64_t outline_size = 0;
  std::uint64_t arena_offset = 0;
  std::uint64_t arena_size = 0;
};
static_assert(sizeof(file_header) == 48);

/// The last bytes of every file: the XXH3 hash of all before them.
using checksum = std::uint64_t;

struct sections {
  std::span<const std::byte> types;    ///< See catalog.h.
  std::span<const std::byte> outline;  ///< See outline.h.
  std::span<const std::byte> arena;
};

/// Hands `write` the bytes of a file, in order.
void write_envelope(const sections& contents, function_ref<void(std::span<const std::byte>)> write);

/// Throws unless `file` is whole, of this version and true to its checksum.
sections read_envelope(std::span<const std::byte> file);

}  // namespace ferry::detail
