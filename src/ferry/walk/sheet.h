#pragma once

#include <ferry/format/encoding.h>
#include <ferry/layout/layout.h>

#include <array>
#include <cstddef>
#include <cstdint>

// Most blocks are plain arrays that hang from one large array of structs, or of pointers to
// structs. A walk leaves those until last, in *sheets*, and can keep each as an 8-byte *leaf* in
// place of a 40-byte record. A leaf has no offset: every pass over a sheet adds those up again.

namespace ferry::detail {

/// How many elements are interpreted at a time: see columns.h.
inline constexpr std::size_t column_length = 64;

/// Records that depend on none of each other, and so may be visited by many threads.
struct wave {
  std::uint32_t first;
  std::uint32_t last;
};

/// Where a slot of a sheet leads.
struct leaf {
  static constexpr int address_bits = 48;
  static constexpr std::uint64_t most_elements = (1 << 15) - 1;

  /// The count of one that has more elements, or spare capacity. Its `long_leaf` has those.
  static constexpr std::uint64_t is_long = (1 << 16) - 1;

  /// The bits of a null array whose rule gave a count: no elements, at an address that none has.
  static constexpr std::uint64_t absent = (std::uint64_t{1} << address_bits) - 1;

  const std::byte* address() const {
    return reinterpret_cast<const std::byte*>(bits & ((std::uint64_t{1} << address_bits) - 1));
  }
  std::uint64_t count() const { return bits >> address_bits; }

  std::uint64_t bits;
};

struct long_leaf {
  std::uint32_t count;
  std::uint32_t spare;
};

/// The parts of an arena that blocks go in, in order.
enum class group : std::uint8_t { input, in_and_out, output, scratch };

inline constexpr std::array all_groups = {group::input, group::in_and_out, group::output,
                                          group::scratch};

template <class T>
struct per_group : std::array<T, 4> {
  T& operator[](group which) { return this->data()[static_cast<std::size_t>(which)]; }
  const T& operator[](group which) const { return this->data()[static_cast<std::size_t>(which)]; }
};

/// A sheet's leaves of one group. Up to `start` there is padding. Until placement, both are 0.
struct sheet_share : byte_range {
  std::uint64_t start = 0;
};

/// What placement needs to know of them.
struct tally {
  std::uint64_t end = 0;
  std::uint64_t unfilled = 0;
  std::uint32_t blocks = 0;
  std::uint32_t roomy = 0;     ///< How many of those have spare capacity.
  std::uint32_t low_bits = 0;  ///< Zero in an offset that suits them all.
};

/// The slots of some objects of one type, its *rows*. These are elements of an array or, if there
/// is a sheet `above`, what the pointers in that one lead to.
struct sheet {
  static constexpr std::uint32_t top = ~std::uint32_t{0};

  /// How many rows the column that starts at `row` has.
  std::size_t column_from(std::size_t row) const {
    return rows - row < column_length ? rows - row : column_length;
  }

  bool grows(std::size_t slot) const { return (growable >> slot & 1) != 0; }
  std::uint64_t alignment(std::size_t slot) const {
    return std::uint64_t{1} << alignment_logs[slot];
  }

  /// A bit for each slot whose leaves lie in other blocks.
  unsigned inner_slots() const { return pooled | type->cursor_slots; }

  std::uint64_t typical_leaf(group which) const {
    return shares[which].size() / (children.last - children.first);
  }

  const layout* type;
  std::uint64_t first;   ///< The first element that it comes from,
  std::uint32_t parent;  ///< and of which array.
  std::uint32_t rows;
  wave children;
  std::uint32_t above = top;
  std::uint32_t filled = 0;    ///< In a sheet of pointers, how many lead to a row.
  std::uint16_t growable = 0;  ///< A bit for each slot whose rule has a capacity.
  std::uint8_t flow = 0;       ///< Of the rows.
  bool is_marked = false;      ///< The memory of its leaves is in the walk's footprint.

  // The rest is set only if it has leaves.
  std::array<std::uint8_t, most_leaf_slots> alignment_logs = {};  ///< Of each slot's rule.
  std::array<std::uint8_t, most_leaf_slots> arrays = {};          ///< The slot each cursor is in.
  std::uint16_t pooled = 0;  ///< A bit for each slot whose leaves lie in a pool,
  std::array<std::uint32_t, most_leaf_slots> pools = {};  ///< and that pool's record.
  per_group<tally> sizes = {};
  std::uint64_t offset = 0;  ///< Of the rows, which lie side by side.
  per_group<sheet_share> shares = {};
};

}  // namespace ferry::detail
