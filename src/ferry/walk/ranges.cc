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
      return static_cast<std::uint32_t>(next.first + std::clamp(at, before, before + size) -
                                        before);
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
        buckets_(count_records(suspects),
                 std::bind_front(list_ranges, std::cref(records), suspects), starts_earlier,
                 records.threads) {}

  void sweep(cluster_sink found) {
    buckets_.each([this](std::size_t b, std::span<range> bucket, std::span<range> scratch) {
      sort_by_start(bucket, scratch);
      std::uintptr_t end = 0;
      std::size_t clusters = 0;
      for (const range& next : bucket) {
        clusters += next.begin >= end ? 1 : 0;
        end = std::max(end, end_of(table_, next));
      }
      outlines_[b + 1].reach = end;
      outlines_[b].clusters = clusters;
    });
    std::vector<std::size_t> crowded;
    for (std::size_t b = 0; b != buckets_.size(); ++b) {
      const std::size_t next = buckets_.start(b + 1);
      std::uintptr_t& reach = outlines_[b + 1].reach;
      const bool spills = next != ranges_.size() && ranges_[next].begin < reach;
      if (outlines_[b].clusters != next - buckets_.start(b) || spills) crowded.push_back(b);
      reach = std::max(reach, outlines_[b].reach);
    }
    run_tasks(table_.threads, crowded.size(),
              [&](std::size_t task) { sweep_bucket(crowded[task], found); });
    for (const std::size_t b : crowded) {
      for (const std::span<const range> members : outlines_[b].large) found(b, members);
    }
  }

 private:
  struct outline {
    std::uintptr_t reach = 0;  ///< Of the ranges in all earlier buckets.
    std::size_t clusters = 0;  ///< If it had no neighbours.
    std::vector<std::span<const range>> large;
  };

  /// The first range from `i` on, which lies in bucket `b` or starts the next, that overlaps
  /// nothing before it. Those reach to `end`. It stops at `limit`, which ends a bucket.
  std::size_t end_of_cluster(std::size_t b, std::size_t i, std::uintptr_t end,
                             std::size_t limit) const {
    while (i != limit && ranges_[i].begin < end) {
      while (i == buckets_.start(b + 1)) ++b;
      const std::size_t last = buckets_.start(b + 1);
      if (outlines_[b].clusters == 1 || ranges_[last - 1].begin < end) {
        i = last;
        end = outlines_[b + 1].reach;
      }
      for (; i != last && ranges_[i].begin < end; ++i)
        end = std::max(end, end_of(table_, ranges_[i]));
    }
    return i;
  }

  /// Reports the clusters that start in a bucket.
  void sweep_bucket(std::size_t b, cluster_sink found) {
    constexpr std::size_t ahead = 32;
    const std::size_t last = buckets_.start(b + 1);
    std::size_t i = end_of_cluster(b, buckets_.start(b), outlines_[b].reach, last);
    for (std::size_t fetched = i; i < last;) {
      const std::size_t first =
          std::exchange(i, end_of_cluster(b, i + 1, end_of(table_, ranges_[i]), ranges_.size()));
      const std::span members = ranges_.subspan(first, i - first);
      if (members.size() >= large_cluster) {
        outlines_[b].large.push_back(members);
      } else if (members.size() > 1) {
        for (fetched = std::max(fetched, first); fetched < std::min(i + ahead, ranges_.size());
             ++fetched)
          prefetch_record(table_, ranges_[fetched]);
        found(b, members);
      }
    }
  }

  const table& table_;
  buckets<range> buckets_;
  std::span<const range> ranges_ = buckets_.items;
  std::vector<outline> outlines_ = std::vector<outline>(buckets_.size() + 1);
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

void find_clusters(const table& records, cluster_sink found) {
  const std::vector<wave> suspects = suspect_records(records);
  if (!suspects.empty() && !bitmaps_clear(records, suspects))
    range_sorter(records, suspects).sweep(found);
}

}  // namespace ferry::detail
