#pragma once

#include <ferry/base/memory.h>
#include <ferry/format/config.h>
#include <ferry/walk/bitmap.h>
#include <ferry/walk/columns.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace ferry::detail {

/// Where one thread reports the memory of its blocks. Large ones, and the first few, are only
/// listed. The rest go to the bitmaps: at once from a thread that is alone, and otherwise by
/// queues.
class alignas(64) marks {
 public:
  marks(std::span<bitmap> bitmaps, bool is_alone)
      : bitmaps_(bitmaps), few_(is_alone ? 48 : 0), queues_(is_alone ? 0 : bitmaps.size()) {}

  /// `bytes` is not 0.
  FERRY_INLINE void add(const std::byte* address, std::uint64_t bytes) {
    const auto begin = reinterpret_cast<std::uintptr_t>(address);
    if (listed_.size() < few_) return listed_.push_back({begin, begin + bytes});
    const std::uint64_t first = begin / granules::bytes;
    const std::uint64_t last = (begin + bytes - 1) / granules::bytes;
    if (((first ^ last) / granules::per_page | (last - first) / granules::most |
         last / granules::limit) != 0) [[unlikely]] {
      return add_any({begin, begin + bytes});
    }
    send(first, last);
  }

  /// Memory that may overlap others of its kind, but no block that was added.
  void keep_clear(address_range range) { kept_clear_.push_back(range); }

 private:
  friend class footprint;

  FERRY_INLINE void send(std::uint64_t first, std::uint64_t last) {
    const std::size_t owner = bitmap::owner(first, bitmaps_.size());
    const granules next = granules::from_to(first, last);
    queues_.empty() ? bitmaps_[owner].add(next) : queues_[owner].push_back(next);
  }

  void add_any(address_range range);

  std::span<bitmap> bitmaps_;
  std::size_t few_;
  std::uint64_t round_ = 0;  ///< Of its queues.
  std::vector<raw_vector<granules>> queues_;
  raw_vector<address_range> listed_;
  raw_vector<address_range> kept_clear_;
};

/// Shows, at a few nanoseconds a block, that no two blocks overlap. Each thread owns one bitmap,
/// and marks there what the others have queued for it. It can err only towards doubt.
class footprint {
 public:
  struct recycle {
    void operator()(footprint* used) const noexcept;
  };
  using handle = std::unique_ptr<footprint, recycle>;

  /// Settling after this many blocks keeps the queues in the cores' caches.
  static constexpr std::uint32_t round_size = 1 << 20;

  /// An empty one. The last to be used is kept, with its memory.
  static handle make(unsigned threads);
  static void release() noexcept;

  /// Those of the calling thread, which may be one of `run_tasks`.
  marks& mine();

  /// Empties the queues. Returns false once some block has been added three times, or sooner if it
  /// sees an overlap.
  bool settle();

  /// Whether all blocks are apart. Call it once, after the last has been added.
  bool finish();

  /// After that, whether some memory may overlap a block. Safe from many threads.
  bool touches(address_range range) const;

 private:
  explicit footprint(unsigned threads);

  bool has_bitmaps() const { return had_bitmaps_ || alone_.listed_.size() >= alone_.few_; }
  void drain(std::size_t owner);
  bool join(raw_vector<address_range>& ranges);
  bool touches_bitmaps(address_range range) const;
  bool touches_listed(address_range range) const;

  std::vector<bitmap> bitmaps_;
  marks alone_;
  std::vector<std::unique_ptr<marks>> workers_;
  raw_vector<address_range> scratch_;
  std::uint64_t round_ = 1;
  std::atomic<bool> has_queued_ = false;
  std::atomic<bool> is_bloated_ = false;
  bool had_bitmaps_ = false;  ///< When it last settled. Until then, they may all be empty.
};

}  // namespace ferry::detail
