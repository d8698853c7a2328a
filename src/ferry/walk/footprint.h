#pragma once

#include <ferry/base/branchless.h>
#include <ferry/base/memory.h>
#include <ferry/format/config.h>
#include <ferry/walk/columns.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

namespace ferry::detail {

/// The memory that one thread's blocks take up: a bit for every 8 bytes, in pages that are made as
/// they are needed. The first `few` blocks, and large ones, are only listed.
class alignas(64) marks {
 public:
  explicit marks(std::size_t few) : few_(few) {}

  /// A block that `has_slots` is compared with this thread's others at once, which ends cycles.
  FERRY_INLINE void add(const std::byte* address, std::uint64_t bytes, bool has_slots) {
    const auto begin = reinterpret_cast<std::uintptr_t>(address);
    const std::uint64_t first = begin / granule;
    const std::uint64_t more = (begin + bytes - 1) / granule - first;
    const entry& known = directory_[first / page_bits % directory_size];
    if (more >= word_bits - 8 || first % page_bits >= page_bits - word_bits ||
        known.page != first / page_bits + 1) [[unlikely]] {
      return add_any({begin, begin + bytes}, has_slots);
    }
    // A word that starts at the right byte holds all the bits.
    static_assert(std::endian::native == std::endian::little);
    auto* const at = reinterpret_cast<std::byte*>(known.words) + first % page_bits / 8;
    std::uint64_t word = 0;
    std::memcpy(&word, at, sizeof(word));
    set(word, ((std::uint64_t{2} << more) - 1) << first % 8);
    std::memcpy(at, &word, sizeof(word));
  }

  /// Memory that may overlap others of its kind, but no block that was added.
  void keep_clear(address_range range) { kept_clear_.push_back(range); }

  /// Two blocks may overlap, or there are too many to tell.
  bool is_doubtful() const { return clashes_ != 0; }

 private:
  friend class footprint;

  static constexpr std::uint64_t granule = 8;
  static constexpr std::uint64_t word_bits = 64;
  static constexpr std::uint64_t page_words = 512;
  static constexpr std::uint64_t page_bits = page_words * word_bits;
  static constexpr std::size_t directory_size = 4096;

  struct entry {
    std::uint64_t page;  ///< Its number plus one, or 0.
    std::uint64_t* words;
  };

  FERRY_INLINE static std::uint64_t mask(std::uint64_t first, std::uint64_t last) {
    return ~std::uint64_t{0} << first % word_bits & ~std::uint64_t{0} >> (~last % word_bits);
  }

  FERRY_INLINE void set(std::uint64_t& word, std::uint64_t bits) {
    clashes_ |= word & bits;
    word |= bits;
  }

  void add_any(address_range range, bool has_slots);
  std::size_t place_of(std::uint64_t page) const;
  std::uint64_t* find(std::uint64_t page) const { return directory_[place_of(page)].words; }
  std::uint64_t* make(std::uint64_t page);
  void clear();

  std::size_t few_;
  std::uint64_t clashes_ = 0;
  std::vector<address_range> listed_;
  std::vector<address_range> kept_clear_;
  std::vector<std::uint16_t> used_;  ///< Places in the directory.
  std::vector<host_memory> slabs_;
  entry directory_[directory_size] = {};
};

/// Shows, at a few nanoseconds a block, that no two blocks overlap. Each thread marks a bitmap of
/// its own, with no atomics, and the bitmaps are compared at the end. It can err only towards
/// doubt.
class footprint {
 public:
  struct recycle {
    void operator()(footprint* used) const noexcept;
  };
  using handle = std::unique_ptr<footprint, recycle>;

  /// An empty one. The last to be used is kept, with its memory.
  static handle make(unsigned threads);
  static void release() noexcept;

  /// Those of the calling thread of `run_tasks`.
  marks& mine();

  /// Whether any one thread has found blocks that may overlap.
  bool is_doubtful() const;

  /// Whether all blocks are apart. Call it once, after the last has been added.
  bool finish(unsigned threads);

 private:
  bool pages_are_clear(unsigned tasks, std::span<const address_range> avoided);
  bool page_is_clear(std::size_t owner, const marks::entry& page,
                     std::span<const address_range> avoided);

  std::vector<std::unique_ptr<marks>> threads_;
};

}  // namespace ferry::detail
