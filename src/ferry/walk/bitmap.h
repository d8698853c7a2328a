#pragma once

#include <ferry/base/memory.h>
#include <ferry/format/config.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace ferry::detail {

/// Consecutive granules of one page of the address space.
struct granules {
  static constexpr std::uint64_t bytes = 8;
  static constexpr std::uint64_t per_page = 8192;
  static constexpr int length_bits = 11;
  static constexpr std::uint64_t most = 1 << length_bits;

  /// No granule is this high.
  static constexpr std::uint64_t limit = std::uint64_t{1} << (64 - length_bits);

  static granules from_to(std::uint64_t first, std::uint64_t last) {
    return {first << length_bits | (last - first)};
  }

  std::uint64_t first() const { return bits >> length_bits; }
  std::uint64_t more() const { return bits % most; }

  std::uint64_t bits;
};

/// A bit for each granule of some pages, which are made as they are needed. A set of bitmaps shares
/// out all the pages, so that threads can fill them without atomics.
class alignas(64) bitmap {
 public:
  /// It is one of a set of `count`.
  explicit bitmap(unsigned count) : multiplier_(golden_ratio * count) { rehash(16); }

  /// Which of a set of `count` has the page of this granule.
  FERRY_INLINE static std::size_t owner(std::uint64_t granule, std::uint64_t count) {
    return (granule / granules::per_page * golden_ratio >> 32) * count >> 32;
  }

  FERRY_INLINE void add(granules next) {
    const std::uint64_t page = next.first() / granules::per_page;
    const entry& known = directory_[home(page)];
    if (next.more() >= word_bits - 8 || known.key != era_ + page) [[unlikely]]
      return add_any(next);
    // A word that starts at the right byte holds all the bits.
    static_assert(std::endian::native == std::endian::little);
    auto* const at =
        reinterpret_cast<std::byte*>(known.words) + next.first() % granules::per_page / 8;
    std::uint64_t word = 0;
    std::memcpy(&word, at, sizeof(word));
    set(word, ((std::uint64_t{2} << next.more()) - 1) << next.first() % 8);
    std::memcpy(at, &word, sizeof(word));
  }

  /// Whether some granule was added twice.
  bool has_clashed() const { return has_clashed_; }

  /// Whether any granule from `first` to `last`, which are of one page, was added.
  bool has_any(std::uint64_t first, std::uint64_t last) const;

  /// Empties it, and keeps its memory.
  void clear();

  std::size_t bytes_held() const { return slabs_.size() * slab_bytes; }

 private:
  static constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
  static constexpr std::uint64_t word_bits = 64;
  static constexpr std::uint64_t all_pages = granules::limit / granules::per_page;
  static constexpr std::size_t page_words = granules::per_page / word_bits + 1;  // One is slack.
  static constexpr std::size_t slab_pages = 32;
  static constexpr std::size_t slab_bytes = slab_pages * page_words * sizeof(std::uint64_t);

  struct entry {
    std::uint64_t key = 0;  ///< Its page's number plus the era in which it was made.
    std::uint64_t* words = nullptr;
  };

  FERRY_INLINE void set(std::uint64_t& word, std::uint64_t bits) {
    if ((word & bits) != 0) [[unlikely]]
      has_clashed_ = true;
    word |= bits;
  }

  std::size_t home(std::uint64_t page) const { return page * multiplier_ >> shift_; }
  bool is_used(const entry& place) const { return place.key - era_ < all_pages; }
  std::size_t place_of(std::uint64_t page) const;
  std::uint64_t* make(std::uint64_t page);
  void rehash(std::size_t size);
  void add_any(granules next);

  std::vector<entry> directory_;
  std::uint64_t multiplier_;
  std::uint64_t era_ = all_pages;  ///< Moving it on empties the directory.
  int shift_ = 0;
  bool has_clashed_ = false;
  std::size_t pages_ = 0;
  std::vector<host_memory> slabs_;
};

}  // namespace ferry::detail
