#pragma once

#include <ferry/base/memory.h>
#include <ferry/walk/bitmap.h>
#include <ferry/walk/marks.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace ferry::detail {

/// A granule that suits blocks with links.
inline constexpr unsigned word_granule = 3;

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

  /// An empty one. The last to be used is kept, with its memory. Blocks that share a granule of
  /// 2^`granule_log` bytes cause doubt.
  static handle make(unsigned threads, unsigned granule_log, bool bridges_gaps = true);
  static void release() noexcept;

  /// Those of the calling thread of `run_tasks`.
  marks& mine();

  /// Empties the queues. Returns false once some block has been added three times, or sooner if it
  /// sees an overlap.
  bool settle();

  /// Whether all blocks are apart. Call it once, after the last has been added.
  bool finish();

  /// After that, whether some memory may overlap a block. Safe from many threads.
  bool touches(address_range range) const;

  /// The coarsest granule that would suit the blocks, as far as it has seen.
  unsigned granule_needed() const;

  /// Whether it has marked a gap between blocks, which may be the cause of its doubt.
  bool has_bridged() const { return gaps_.is_used; }

 private:
  explicit footprint(unsigned threads);

  bool gather();
  void drain(std::size_t owner, std::span<marks> senders);
  bool join(raw_vector<address_range>& ranges);
  bool touches_bitmaps(address_range range) const;
  bool listed_touch_bitmaps() const;

  bridging gaps_;
  std::vector<bitmap> bitmaps_;
  std::vector<marks> threads_;
  marks& first_ = threads_[0];
  raw_vector<address_range> scratch_;
  unsigned granule_log_ = bitmap::coarsest;
  bool has_bitmaps_ = false;               ///< Otherwise they were all empty when it last settled.
  std::atomic<bool> has_helpers_ = false;  ///< Other threads have had marks since then.
  std::atomic<bool> is_bloated_ = false;
};

}  // namespace ferry::detail
