#pragma once

#include <ferry/format/encoding.h>

#include <cstdint>
#include <span>
#include <vector>

// Turns the parts of an arena that must move into few copies.

namespace ferry::detail {

/// Bytes that must move, at the start of a block that ends at `limit`.
struct filled_range : byte_range {
  std::uint64_t limit = end;
};

/// What one copy moves: `rows` stretches of `width` bytes, whose starts are `pitch` apart.
struct strip {
  static strip of(byte_range range) { return {range.begin, range.size()}; }

  std::uint64_t end() const { return begin + (rows - 1) * pitch + width; }

  std::uint64_t begin = 0;
  std::uint64_t width = 0;
  std::uint64_t rows = 1;
  std::uint64_t pitch = 0;
};

/// Sorts ranges, drops the empty ones, and joins those that touch.
std::vector<byte_range> joined(std::vector<byte_range> ranges);

/// A strip for each range, and so not a byte more.
std::vector<strip> strips_of(std::span<const byte_range> ranges);

/// Ascending strips that cover ranges of ascending, disjoint blocks. They take in other bytes
/// wherever that is quicker than another copy. Empty ranges help to show a constant pitch.
std::vector<strip> strips_covering(std::span<const filled_range> ranges);

}  // namespace ferry::detail
