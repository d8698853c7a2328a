#include <ferry/base/copy.h>
#include <ferry/base/parallel.h>
#include <ferry/base/sample_sort.h>
#include <ferry/walk/footprint.h>
#include <ferry/walk/ranges.h>
#include <ferry/walk/runs.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace ferry::detail {
namespace {

constexpr std::uint32_t long_size = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t grain = 2048;

/// Lists the memory of the suspects from `first` to `last`, counted through all of them.
std::span<const range> list_ranges(const table& records, std::span<const wave> suspects,
                                   std::size_t first, std::size_t last, range* out) {
  range* end = out;
  std::size_t before = 0;
  for (const wave& next : suspects) {
    const std::size_t size = next.last - next.first;
    const auto record_at = [&](std::size_t at) {
      return static_cast<std::uint32_t>(next.first + std::clamp(at, before, before + size) - before);
    };
    for_each_range(
        records, {record_at(first), record_at(last)},
        [&](std::uintptr_t begin, std::uint64_t bytes, std::uint32_t i) FERRY_INLINE_LAMBDA {
          *end++ = {begin, i,
                    static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, long_size))};
        });
    before += size;
  }
  return {out, end};
}

std::size_t count_records(std::span<const wave> suspects) {
  std::size_t count = 0;
  for (const wave& next : suspects) count += next.last - next.first;
  return count;
}

class range_sorter {
 public:
  range_sorter(const table& records, std::span<const wave> suspects)
      : table_(records),
        buckets_(count_records(suspects), std::bind_front(list_ranges, std::cref(records), suspects),
                 starts_earlier, records.threads) {}

  void sweep(function_ref<void(std::size_t, std::span<const range>)> found) {
    std::vector<std::uintptr_t> reach(buckets_.size() + 1);
    std::vector<char> overlaps(buckets_.size());
    buckets_.each([&](std::size_t b, std::span<range> bucket, std::span<range> scratch) {
      sort_by_start(bucket, scratch);
      std::uintptr_t end = 0;
      bool any = false;
      for (const range& next : bucket) {
        any |= next.begin < end;
        end = std::max(end, end_of(table_, next));
      }
      reach[b + 1] = end;
      overlaps[b] = static_cast<char>(any);
    });
    std::vector<std::size_t> crowded;
    for (std::size_t b = 0; b != buckets_.size(); ++b) {
      const std::size_t next = buckets_.start(b + 1);
      const bool spills = next != ranges_.size() && ranges_[next].begin < reach[b + 1];
      if (overlaps[b] != 0 || spills) crowded.push_back(b);
      reach[b + 1] = std::max(reach[b + 1], reach[b]);
    }
    run_tasks(table_.threads, crowded.size(),
              [&](std::size_t task) { sweep_bucket(crowded[task], reach[crowded[task]], found); });
  }

 private:
  /// Reports the clusters that start in a bucket. `end` is how far those of earlier ones reach.
  void sweep_bucket(std::size_t b, std::uintptr_t end,
                    function_ref<void(std::size_t, std::span<const range>)> found) const {
    std::size_t i = buckets_.start(b);
    const auto skip_cluster = [&](std::size_t limit) {
      for (; i < limit && ranges_[i].begin < end; ++i) {
        const auto* const record = reinterpret_cast<const std::byte*>(&table_[ranges_[i].record]);
        prefetch_at<true>(record, 0);
        prefetch_at<true>(record, sizeof(block) - 1);
        end = std::max(end, end_of(table_, ranges_[i]));
      }
    };
    skip_cluster(buckets_.start(b + 1));
    while (i < buckets_.start(b + 1)) {
      const std::size_t first = i;
      end = end_of(table_, ranges_[i++]);
      skip_cluster(ranges_.size());
      if (i - first > 1) found(b, {ranges_.data() + first, i - first});
    }
  }

  const table& table_;
  buckets<range> buckets_;
  std::span<const range> ranges_ = buckets_.items;
};

/// Once duplicates are dropped there is often no overlap left, and bitmaps show that sooner than a
/// sort.
bool bitmaps_clear(const table& records, std::span<const wave> suspects) {
  const wave all{suspects.front().first, suspects.back().last};
  if (suspects.size() != 1 || all.last - all.first < grain) return false;
  const footprint::handle seen = footprint::make(records.threads, word_granule);
  // In growing steps, so that an overlap is seen early.
  for (std::uint32_t next = all.first, step = 16 * grain; next != all.last;
       step = std::min(4 * step, footprint::round_size)) {
    const std::uint32_t start = std::exchange(next, next + std::min(step, all.last - next));
    run_ranges(records.threads, next - start, grain, [&](std::size_t first, std::size_t last) {
      const wave part{static_cast<std::uint32_t>(start + first),
                      static_cast<std::uint32_t>(start + last)};
      seen->mine().add_each(last - first, [&](auto add) FERRY_INLINE_LAMBDA {
        for_each_range(
            records, part,
            [&](std::uintptr_t begin, std::uint64_t bytes, std::uint32_t)
                FERRY_INLINE_LAMBDA { add(reinterpret_cast<const std::byte*>(begin), bytes); });
      });
    });
    if (!seen->settle()) return false;
  }
  return seen->finish();
}

}  // namespace

std::uintptr_t end_of(const table& records, const range& memory) {
  return memory.begin + (memory.short_size != long_size
                             ? memory.short_size
                             : bytes_of(records, records[memory.record]));
}

void find_clusters(const table& records,
                   function_ref<void(std::size_t, std::span<const range>)> found) {
  const std::vector<wave> suspects = suspect_records(records);
  if (!suspects.empty() && !bitmaps_clear(records, suspects))
    range_sorter(records, suspects).sweep(found);
}

}  // namespace ferry::detail
