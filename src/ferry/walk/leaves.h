#pragma once

#include <ferry/base/exact_divisor.h>
#include <ferry/walk/columns.h>
#include <ferry/walk/table.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// Goes through a sheet's leaves, and finds where each lies in the arena.

namespace ferry::detail {

/// Passes may look this many leaves ahead, so the last one is followed by as many empty ones.
inline constexpr std::size_t leaf_lookahead = 128;

/// What all the leaves of one slot of a sheet have in common.
struct leaf_kind {
  std::uint64_t size;  ///< Of an element, in the arena.
  std::uint64_t terminator;
  std::uint64_t low_bits;  ///< Zero in an aligned offset.
  group where;
  group where_unfilled;  ///< Of one that has a capacity and no elements.
  block model;           ///< Its record, if it led to nothing.
  bool is_inner;       ///< They lie in other blocks: a pool, or else earlier leaves of their rows.
  std::uint8_t array;  ///< The slot of those leaves.
  const block* pool;
  exact_divisor per_host_element;  ///< Set only for a pool.
};

/// The leaves of some rows, in order, and their places. An empty one's is `empty_target`.
class leaf_column {
 public:
  leaf_column(const table& records, const sheet& part);

  /// Moves on to the next `rows`, which is at most `column_length`.
  void advance(std::size_t rows);

  /// Gives the leaves of the slots that have a bit in `slots` no `bytes`, so that none is copied.
  void leave_out(unsigned slots);

  std::size_t size() const { return size_; }
  const leaf* leaves() const { return &table_.leaves[first_]; }
  long_leaf sizes(std::size_t i) const { return table_.sizes_of_leaf(first_ + i); }

  /// Whether it is a null array whose rule gave a count.
  bool is_absent(std::size_t i) const { return leaves()[i].bits == leaf::absent; }

  /// Whether its link is null, for that reason or any other.
  bool is_null(std::size_t i) const {
    return !both(leaves()[i].address() != nullptr, !is_absent(i));
  }

  std::uint64_t offset(std::size_t i) const { return offsets_[i]; }

  /// Of its elements, without capacity or terminator. An inner leaf has none of its own.
  std::uint64_t bytes(std::size_t i) const { return bytes_[i]; }

  std::span<const leaf_kind> kinds() const { return {kinds_.data(), slots_}; }

  /// A bit for each slot with leaves of its own whose elements are plain, but not dense.
  unsigned gapped_slots() const { return gapped_; }

  const per_group<tally>& tallies() const { return tallies_; }

  /// Whether its table has too few leaves for prefetching to pay.
  bool is_one_of_few() const { return table_.leaves.size() < 4 * leaf_lookahead; }

  /// Whether every leaf is short, has elements, and is in the first one's group.
  bool is_regular() const { return is_regular_; }

  /// Whether the leaves' elements follow each other with no byte between.
  bool is_dense() const { return are_kinds_dense_ && !has_other_leaves_; }

 private:
  template <bool Pads, bool HasInner, class Kinds>
  void place(Kinds kinds);
  void place_in_pool(std::size_t slot);
  void place_cursors(std::size_t slot);
  void place_any(std::size_t i, const leaf_kind& kind);
  __attribute__((noinline)) void place_rare(std::size_t i, const leaf_kind& kind);
  __attribute__((noinline)) void place_mixed();

  const table& table_;
  std::size_t first_;
  std::size_t size_ = 0;
  std::size_t slots_;
  unsigned inner_;
  unsigned gapped_ = 0;
  bool are_kinds_mixed_;
  bool are_kinds_alike_ = true;
  bool are_kinds_dense_ = true;
  bool is_regular_ = true;
  bool has_other_leaves_ = false;
  per_group<tally> tallies_;
  std::array<leaf_kind, most_leaf_slots> kinds_;
  std::uint64_t offsets_[column_length * most_leaf_slots];
  std::uint64_t bytes_[column_length * most_leaf_slots];
};

/// Calls `visit(byte_range)` on the places of one slot's leaves, from leaf `first` to before
/// `last`, with their capacity. Those that touch come as one.
template <class Visit>
FERRY_INLINE void for_each_stretch(const leaf_column& found, std::size_t slot, std::size_t first,
                                   std::size_t last, Visit visit) {
  const std::size_t slots = found.kinds().size();
  const std::uint64_t size = found.kinds()[slot].size;
  byte_range stretch;
  for (std::size_t i = first / slots * slots + slot; i < last; i += slots) {
    const auto [count, spare] = found.sizes(i);
    const std::uint64_t bytes = (std::uint64_t{count} + spare) * size;
    if (both(bytes != 0, found.offset(i) != stretch.end)) {
      if (stretch.size() != 0) visit(stretch);
      stretch = {found.offset(i), found.offset(i)};
    }
    stretch.end += bytes;
  }
  if (stretch.size() != 0) visit(stretch);
}

/// Sets the `sizes` and `filled` of a sheet that has not been placed.
void measure_leaves(const table& records, sheet& part);

}  // namespace ferry::detail
