#pragma once

#include <ferry/base/branchless.h>
#include <ferry/base/memory.h>
#include <ferry/format/config.h>

#include <atomic>
#include <cstdint>

namespace ferry::detail {

/// A hash set of the indexes of things that are kept elsewhere. Of equal things the lowest index
/// stays, whatever the threads do.
class index_set {
 public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  /// A hash above an index plus one, so that growing reads nothing else. An empty place is 0.
  struct entry {
    FERRY_INLINE static entry of(std::uint64_t key, std::uint32_t index) {
      constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
      key = (key ^ key >> 29) * golden_ratio;
      return entry{(key ^ key >> 32) * golden_ratio}.with(index);
    }

    entry with(std::uint32_t index) const { return {hash() << 32 | (index + 1)}; }
    std::uint64_t hash() const { return bits >> 32; }
    std::uint32_t index() const { return static_cast<std::uint32_t>(bits) - 1; }

    std::uint64_t bits;
  };

  /// Of two equal things, which index is in the set. If there was only one, `lost` is `none`.
  struct outcome {
    std::uint32_t kept;
    std::uint32_t lost;
  };

  /// `expected` is a guess at how many indexes it will have if it gets large.
  explicit index_set(std::uint64_t expected) : expected_(expected) {}

  /// Makes room for this many in all.
  FERRY_INLINE void reserve(std::uint64_t count, unsigned threads) {
    if (2 * count > places_.size()) grow(count, threads);
  }

  FERRY_INLINE void prefetch(entry next) const { __builtin_prefetch(&places_[home(next)], 1); }

  /// The index that `insert` will probably compare with, or else 0.
  FERRY_INLINE std::uint32_t likely_equal(entry next) const {
    const entry first{std::atomic_ref(places_[home(next)]).load(std::memory_order_relaxed)};
    return choose(both(first.hash() == next.hash(), first.bits != 0), first.index(), 0);
  }

  /// `equal(index)` says whether the thing of that index equals the new one.
  template <bool Concurrent, class Equal>
  FERRY_INLINE outcome insert(entry next, Equal equal) {
    for (std::uint64_t i = home(next);; i = after(i)) {
      const std::atomic_ref<std::uint64_t> place(places_[i]);
      entry found{place.load(std::memory_order_acquire)};
      while (found.bits == 0 || (found.hash() == next.hash() && equal(found.index()))) {
        if (found.bits != 0 && found.bits < next.bits) return {found.index(), next.index()};
        if constexpr (Concurrent) {
          if (!place.compare_exchange_weak(found.bits, next.bits, std::memory_order_acq_rel))
            continue;
        } else {
          place.store(next.bits, std::memory_order_relaxed);
        }
        return {next.index(), found.index()};
      }
    }
  }

  /// Gives an entry of the set an index that none has. Safe from many threads, while none inserts.
  FERRY_INLINE void renumber(entry old, std::uint32_t index) {
    std::uint64_t i = home(old);
    while (std::atomic_ref(places_[i]).load(std::memory_order_relaxed) != old.bits) i = after(i);
    std::atomic_ref(places_[i]).store(old.with(index).bits, std::memory_order_relaxed);
  }

 private:
  std::uint64_t home(entry next) const { return next.hash() << 32 >> shift_; }
  std::uint64_t after(std::uint64_t place) const { return (place + 1) & (places_.size() - 1); }
  void grow(std::uint64_t count, unsigned threads);

  std::uint64_t expected_;
  raw_vector<std::uint64_t> places_;
  int shift_ = 0;
};

}  // namespace ferry::detail
