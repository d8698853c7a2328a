#pragma once

#include <ferry/format/config.h>

#include <cstddef>
#include <cstdint>

// How links and sizes are stored. Accessors and the packer share these definitions.

namespace ferry::detail {

/// The offset of a null link. Added to any address it gives one that no process or GPU maps.
inline constexpr std::int64_t null_offset = 0x4001'0000'0000'0000;

/// The largest alignment that a type or rule may ask for.
inline constexpr std::size_t max_alignment = 4096;

constexpr bool is_valid_alignment(std::uint64_t alignment) {
  return ((alignment - 1) & (alignment | ~(max_alignment - 1))) == 0;
}

/// The largest capacity of a vector or array that kernels may grow.
inline constexpr std::uint64_t max_capacity = 0x7fff'ffff;

/// The largest arena, and so the largest block in one.
inline constexpr std::uint64_t max_bytes = std::uint64_t{1} << 46;

/// Fewer elements than this cannot overflow a size, and are not worth a system call to check.
inline constexpr std::uint64_t small_count = std::uint64_t{1} << 20;

/// Offsets in an arena.
struct byte_range {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  std::uint64_t size() const { return end - begin; }
};

/// The size of a vector, string or span, in one word so that one atomic addition appends.
///
///     fixed     | size: 62                 | refused: 1 | 0 |
///     growable  | wanted: 32 | capacity: 31             | 1 |
///
/// `wanted` counts every append, whether or not it fitted. `refused` records an append to a fixed
/// one.
struct size_word {
  static constexpr std::uint64_t refused_bit = 2;
  static constexpr int wanted_shift = 32;

  /// Appends stop counting here, far enough from 2^32 that those in flight cannot wrap.
  static constexpr std::uint64_t wanted_limit = 0xc000'0000;

  std::uint64_t bits = 0;

  FERRY_HD static constexpr size_word fixed(std::uint64_t size) { return {size << 2}; }
  FERRY_HD static constexpr size_word growing(std::uint64_t wanted, std::uint64_t capacity) {
    return {(wanted < wanted_limit ? wanted : wanted_limit) << wanted_shift | capacity << 1 | 1};
  }

  FERRY_HD constexpr bool growable() const { return (bits & 1) != 0; }
  FERRY_HD constexpr bool refused() const { return (bits & 3) == refused_bit; }
  FERRY_HD constexpr std::uint64_t wanted() const {
    return bits >> (growable() ? wanted_shift : 2);
  }
  FERRY_HD constexpr std::uint64_t capacity() const {
    return growable() ? bits >> 1 & max_capacity : bits >> 2;
  }
  FERRY_HD constexpr std::uint64_t size() const {
    return wanted() < capacity() ? wanted() : capacity();
  }
};

/// The link and size of a compact vector, in one word.
///
///     | distance from the word, signed: 40 | size: 24 |
struct compact_word {
  static constexpr int size_bits = 24;

  /// The size of one that a kernel gave this many elements, or more.
  static constexpr std::uint64_t too_many = (1 << size_bits) - 1;

  /// The largest arena in which every distance fits.
  static constexpr std::uint64_t reach = std::uint64_t{1} << (63 - size_bits);

  std::uint64_t bits = 0;

  FERRY_HD static constexpr compact_word of(std::uint64_t distance, std::uint64_t size) {
    return {distance << size_bits | (size < too_many ? size : too_many)};
  }

  FERRY_HD constexpr std::int64_t distance() const {
    return static_cast<std::int64_t>(bits) >> size_bits;
  }
  FERRY_HD constexpr std::uint64_t size() const { return bits & too_many; }
};

/// The largest of some sizes. `std::max` of a list needs <algorithm>, which is slow to compile.
template <class... Sizes>
FERRY_HD constexpr std::size_t largest(Sizes... sizes) {
  std::size_t result = 0;
  ((result = sizes > result ? sizes : result), ...);
  return result;
}

/// The first multiple of `alignment`, a power of two, that is not below `value`.
FERRY_HD constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

}  // namespace ferry::detail
