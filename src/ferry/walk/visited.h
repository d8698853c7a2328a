#pragma once

#include <ferry/format/config.h>
#include <ferry/walk/memory.h>
#include <ferry/walk/parallel.h>

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>

namespace ferry::detail {

/// A set of record indexes, by the hash of what they lead to. Many threads may insert at once, and
/// of equal records the lowest index stays, whatever the order in which they come.
class visited_set {
 public:
  /// Makes room for `more` insertions.
  FERRY_INLINE void reserve(std::uint64_t more, unsigned threads) {
    most_ += more;
    if (2 * most_ > entries_.size()) grow(threads);
  }

  /// Takes back room for insertions that found an equal record.
  void unreserve(std::uint64_t unused) { most_ -= unused; }

  FERRY_INLINE void prefetch(std::uint32_t hash) const { __builtin_prefetch(&entries_[home(hash)], 1); }

  /// Two equal records. With no equal record in the set, both are the one inserted.
  struct outcome {
    std::uint32_t kept;
    std::uint32_t dropped;
  };

  template <bool Concurrent, class Equal>
  FERRY_INLINE outcome insert(std::uint32_t hash, std::uint32_t index, Equal equal) {
    const std::uint64_t mine = std::uint64_t{hash} << 32 | (index + 1);
    for (std::uint64_t i = home(hash);; i = (i + 1) & (entries_.size() - 1)) {
      const std::atomic_ref<std::uint64_t> entry(entries_[i]);
      std::uint64_t found = entry.load(std::memory_order_relaxed);
      while (found == 0 || (found >> 32 == hash && equal(index_in(found)))) {
        if (found != 0 && found < mine) return {index_in(found), index};
        if constexpr (Concurrent) {
          if (!entry.compare_exchange_weak(found, mine, std::memory_order_relaxed)) continue;
        } else {
          entry.store(mine, std::memory_order_relaxed);
        }
        return {index, found == 0 ? index : index_in(found)};
      }
    }
  }

 private:
  static std::uint32_t index_in(std::uint64_t entry) { return static_cast<std::uint32_t>(entry) - 1; }

  /// The high bits, so that entries keep their order when the set grows.
  std::uint64_t home(std::uint32_t hash) const { return (std::uint64_t{hash} << 32) >> shift_; }

  void grow(unsigned threads);

  raw_vector<std::uint64_t> entries_;
  std::uint64_t most_ = 0;
  int shift_ = 0;
};

}  // namespace ferry::detail
