#pragma once

#include <ferry/base/memory.h>
#include <ferry/format/config.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace ferry::detail {

/// Consecutive bytes in one of the first 2^32 pages, of 64 KiB each, of the address space.
struct page_part {
  static constexpr std::uint64_t page_size = 1 << 16;
  static constexpr std::uint64_t limit = page_size << 32;

  /// Whether the bytes from `first` to `last` are such a part.
  FERRY_INLINE static bool is_one(std::uintptr_t first, std::uintptr_t last) {
    return (first % limit ^ last) < page_size;
  }

  FERRY_INLINE static page_part from_to(std::uintptr_t first, std::uintptr_t last) {
    return {first * page_size | last % page_size};
  }

  std::uint32_t page() const { return bits >> 32; }
  std::uint32_t first() const { return static_cast<std::uint32_t>(bits) / page_size; }
  std::uint32_t last() const { return bits % page_size; }

  std::uint64_t bits;
};

/// A bit for every *granule* of 1 to 16 bytes of some pages, which are made as they are needed. A
/// set of bitmaps shares out all the pages, so that threads can fill them without atomics.
class alignas(64) bitmap {
  struct entry {
    std::uint64_t key = 0;  ///< Its page's number plus the era in which it was made.
    std::uint64_t* words = nullptr;
  };

  /// Changes only when the directory does.
  struct finder {
    std::size_t home(std::uint32_t page) const {
      return std::uint64_t{page * multiplier} * size >> 32;
    }

    const entry* directory;
    std::uint64_t size;
    std::uint32_t multiplier;
    std::uint64_t era;  ///< Moving it on empties the directory.
    unsigned granule_log;
  };

 public:
  /// No two blocks of malloc's share a granule of 16 bytes.
  static constexpr unsigned coarsest = 4;

  /// It is one of a set of `count`, which is a power of two.
  explicit bitmap(unsigned count);

  /// Which of a set of `count` has a part's page.
  FERRY_INLINE static std::size_t owner(page_part part, std::uint64_t count) {
    return part.page() & (count - 1);
  }

  /// Adds parts, with what it needs for that in registers.
  class pen {
   public:
    explicit pen(bitmap& target) : target_(&target), find_(target.find_) {}

    FERRY_INLINE void operator()(page_part next) {
      const entry& known = find_.directory[find_.home(next.page())];
      const std::uint32_t first = next.first() >> find_.granule_log;
      const std::uint32_t more = (next.last() >> find_.granule_log) - first;
      if (more >= most_in_word || known.key != find_.era + next.page()) [[unlikely]] {
        target_->add_any(next);
        find_ = target_->find_;
        return;
      }
      // A word that starts at the right byte holds all the bits.
      static_assert(std::endian::native == std::endian::little);
      auto* const at = reinterpret_cast<std::byte*>(known.words) + first / 8;
      std::uint64_t word = 0;
      std::memcpy(&word, at, sizeof(word));
      target_->set(word, masks[more][first % 8], next);
      std::memcpy(at, &word, sizeof(word));
    }

   private:
    bitmap* target_;
    finder find_;
  };

  /// Whether some bit was set twice.
  bool has_clashed() const { return has_clashed_; }

  /// The bits in the starts of a sample of the parts, and in both ends of those that clashed.
  std::uint32_t start_bits() const { return start_bits_; }

  /// Only while it is empty.
  void set_granule(unsigned log) { find_.granule_log = log; }

  /// Whether any bit of a part is set.
  bool has_any(page_part part) const;

  /// Empties it, and keeps its memory.
  void clear();

  std::size_t bytes_held() const { return slabs_.size() * slab_words * sizeof(std::uint64_t); }

 private:
  static constexpr std::uint32_t golden_ratio = 0x9e37'79b9;
  static constexpr std::uint64_t all_pages = page_part::limit / page_part::page_size;
  static constexpr std::uint32_t most_in_word = 56;
  static constexpr std::size_t slab_words = 1 << 13;

  /// By length less one, and by first bit. Shifts by a variable are slow without BMI2.
  static constexpr auto masks = [] {
    std::array<std::array<std::uint64_t, 8>, most_in_word> all{};
    for (std::uint32_t i = 0; i != 8 * most_in_word; ++i)
      all[i / 8][i % 8] = ((std::uint64_t{2} << i / 8) - 1) << i % 8;
    return all;
  }();

  FERRY_INLINE void set(std::uint64_t& word, std::uint64_t bits, page_part part) {
    if ((word & bits) != 0) [[unlikely]]
      note_clash(part);
    word |= bits;
  }

  template <class Visit>
  void for_each_mask(page_part part, Visit visit) const;
  void note_clash(page_part part);
  bool is_used(const entry& place) const { return place.key - find_.era < all_pages; }
  std::size_t place_of(std::uint32_t page) const;
  std::uint64_t* make(std::uint32_t page);
  void rehash(std::size_t size);
  void add_any(page_part next);

  finder find_;
  bool has_clashed_ = false;
  std::uint32_t start_bits_ = 0;
  std::size_t pages_ = 0;
  std::vector<entry> directory_;
  std::vector<host_memory> slabs_;
};

}  // namespace ferry::detail
