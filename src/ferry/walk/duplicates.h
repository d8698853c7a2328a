#pragma once

#include <ferry/base/memory.h>
#include <ferry/walk/table.h>

#include <cstdint>

namespace ferry::detail {

/// Finds records that lead to exactly what an earlier one does, so that a shared object is walked
/// once and a cycle ends. Of equal records the lowest index stays, whatever the threads do.
class duplicate_finder {
 public:
  /// `expected` is a guess at how many distinct records a large walk will have.
  duplicate_finder(table& records, std::uint64_t expected) : table_(records), expected_(expected) {}

  /// Makes duplicates of those in `range` that need a visit and equal an earlier one. `offered`
  /// bounds how many such records there have been, these included.
  void drop(wave range, std::uint64_t offered, unsigned threads);

  std::uint64_t dropped() const { return dropped_; }

 private:
  template <bool Concurrent>
  std::uint64_t drop_part(wave part);

  /// Returns the index that is no longer in the set, if an equal one was, or else `block::none`.
  template <bool Concurrent, class Equal>
  std::uint32_t insert(std::uint64_t entry, Equal equal, std::uint32_t& kept);

  std::uint64_t home(std::uint64_t entry) const { return entry >> 32 << 32 >> shift_; }
  void grow(std::uint64_t size, unsigned threads);
  std::uint32_t hash_of(std::uint32_t index) const;
  bool are_equal(std::uint32_t a, std::uint32_t b) const;
  const std::byte* holder_of(std::uint32_t index) const;

  table& table_;
  std::uint64_t expected_;
  std::uint64_t dropped_ = 0;

  /// Open addressing. An entry is a hash above an index plus one, so growing reads no record.
  raw_vector<std::uint64_t> entries_;
  int shift_ = 0;
};

}  // namespace ferry::detail
