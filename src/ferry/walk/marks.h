#pragma once

#include <ferry/base/memory.h>
#include <ferry/format/config.h>
#include <ferry/walk/bitmap.h>
#include <ferry/walk/columns.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace ferry::detail {

/// Calls `visit(page_part)` on all of a range that lies below `page_part::limit`.
template <class Visit>
FERRY_INLINE void for_each_part(address_range range, Visit visit) {
  const std::uintptr_t end = std::min(range.end, page_part::limit);
  for (std::uintptr_t first = range.begin; first < end;) {
    const std::uintptr_t last = std::min(end - 1, first | (page_part::page_size - 1));
    visit(page_part::from_to(first, last));
    first = last + 1;
  }
}

/// What one thread has for one bitmap.
class alignas(64) part_queue {
 public:
  FERRY_INLINE void push(page_part part) {
    if (next_ == end_) [[unlikely]]
      grow();
    *next_++ = part;
  }

  std::span<const page_part> parts() const { return {memory_.data(), next_}; }
  void clear() { next_ = memory_.data(); }

 private:
  void grow();

  page_part* next_ = nullptr;
  page_part* end_ = nullptr;
  raw_vector<page_part> memory_;
};

/// Whether a small gap between two blocks may be marked with them, and whether one was.
struct bridging {
  bool is_allowed = true;
  std::atomic<bool> is_used = false;
};

/// Where one thread reports the memory of its blocks to a `footprint`. Large ones, and the first
/// `few`, are only listed. The rest are queued for the bitmaps, unless there is only one.
class alignas(64) marks {
 public:
  marks(std::span<bitmap> bitmaps, std::size_t few, bridging& gaps)
      : only_(bitmaps.data()),
        few_(few),
        gaps_(&gaps),
        queues_(bitmaps.size() > 1 ? bitmaps.size() : 0) {}

  /// Calls `loop(add)`, which calls `add(address, bytes)` on about `count` blocks that are not
  /// empty.
  template <class Loop>
  FERRY_INLINE void add_each(std::size_t count, Loop loop) {
    if (listed_.size() + count <= few_) {
      return loop([this](const std::byte* address, std::uint64_t bytes)
                      FERRY_INLINE_LAMBDA { listed_.push_back(range_of(address, bytes)); });
    }
    has_parts_ = true;
    queues_.empty() ? add_through<bitmap::pen>(*only_, loop) : add_through<router>(queues_, loop);
  }

  void add(const std::byte* address, std::uint64_t bytes);

  /// Memory that may overlap others of its kind, but no block that was added.
  void keep_clear(address_range range) { kept_clear_.push_back(range); }

  bridging& gaps() const { return *gaps_; }

 private:
  friend class footprint;

  struct router {
    FERRY_INLINE void operator()(page_part next) const {
      queues[bitmap::owner(next, queues.size())].push(next);
    }

    std::span<part_queue> queues;
  };

  static address_range range_of(const std::byte* address, std::uint64_t bytes) {
    const auto begin = reinterpret_cast<std::uintptr_t>(address);
    return {begin, begin + bytes};
  }

  template <class Send, class Target, class Loop>
  FERRY_INLINE void add_through(Target& target, Loop& loop) {
    Send send{target};
    loop([&](const std::byte* address, std::uint64_t bytes) FERRY_INLINE_LAMBDA {
      const address_range range = range_of(address, bytes);
      if (page_part::is_one(range.begin, range.end - 1)) [[likely]]
        return send(page_part::from_to(range.begin, range.end - 1));
      add_across_pages(range);
      send = Send{target};  // What it keeps in registers may have moved.
    });
  }

  void add_across_pages(address_range range);

  bitmap* only_;
  std::size_t few_;
  bridging* gaps_;
  bool has_parts_ = false;  ///< Since the footprint last settled.
  std::vector<part_queue> queues_;
  raw_vector<address_range> listed_;
  raw_vector<address_range> kept_clear_;
};

}  // namespace ferry::detail
