#pragma once

#include <ferry/walk/index_set.h>
#include <ferry/walk/table.h>

#include <cstdint>

namespace ferry::detail {

/// Finds records that lead to exactly what an earlier one does, so that a shared object is walked
/// once and a cycle ends. Of equal records the lowest index stays, whatever the threads do.
class duplicate_finder {
 public:
  /// `expected` is a guess at how many distinct records a large walk will have.
  duplicate_finder(table& records, std::uint64_t expected) : table_(records), known_(expected) {}

  /// Makes duplicates of those in `range` that may repeat and equal an earlier one. `offered`
  /// bounds how many such records there have been, these included.
  void drop(wave range, std::uint64_t offered, unsigned threads);

  /// The same for one such record. Returns whether it was a duplicate.
  bool drop(std::uint32_t record, std::uint64_t offered);

  std::uint64_t dropped() const { return dropped_; }

 private:
  template <bool Concurrent>
  bool enter(index_set::entry next);
  template <bool Concurrent>
  std::uint64_t drop_part(wave part);

  index_set::entry entry_of(std::uint32_t index) const;
  bool are_equal(std::uint32_t a, std::uint32_t b) const;
  const std::byte* holder_of(std::uint32_t index) const;

  table& table_;
  index_set known_;
  std::uint64_t dropped_ = 0;
};

}  // namespace ferry::detail
