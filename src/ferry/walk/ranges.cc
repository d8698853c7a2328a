#include <ferry/base/copy.h>
#include <ferry/base/parallel.h>
#include <ferry/base/sort_by_start.h>
#include <ferry/walk/footprint.h>
#include <ferry/walk/ranges.h>
#include <ferry/walk/runs.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

namespace ferry::detail {
namespace {

constexpr std::uint32_t long_size = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t grain = 2048;

/// A sample sort: ranges go to buckets of about equal size, which fit in a core's cache.
class range_sorter {
 public:
  range_sorter(const table& records, std::span<const wave> suspects)
      : table_(records), suspects_(suspects) {
    for (const wave& next : suspects) count_ += next.last - next.first;
    if (count_ > grain)
      buckets_ =
          std::clamp<std::size_t>(std::bit_floor(count_ / grain / 2), 32, most_cluster_tasks);
    if (records.threads > 1)
      tasks_ = std::min<std::size_t>(buckets_, records.threads * (count_ > 64 * grain ? 2 : 1));
    choose_splitters();
    scatter();
  }

  void sweep(function_ref<void(std::size_t, std::span<const range>)> found) {
    std::vector<std::uintptr_t> reach(buckets_ + 1);
    std::vector<char> overlaps(buckets_);
    run_ranges(table_.threads, buckets_, 1, [&](std::size_t first, std::size_t last) {
      raw_vector<range> scratch;
      for (std::size_t b = first; b != last; ++b) {
        scratch.resize(bucket(b).size());
        sort_by_start<range>(bucket(b), scratch);
        std::uintptr_t end = 0;
        bool any = false;
        for (const range& next : bucket(b)) {
          any |= next.begin < end;
          end = std::max(end, end_of(table_, next));
        }
        reach[b + 1] = end;
        overlaps[b] = static_cast<char>(any);
      }
    });
    std::vector<std::size_t> crowded;
    for (std::size_t b = 0; b != buckets_; ++b) {
      const bool spills =
          starts_[b + 1] != ranges_.size() && ranges_[starts_[b + 1]].begin < reach[b + 1];
      if (overlaps[b] != 0 || spills) crowded.push_back(b);
      reach[b + 1] = std::max(reach[b + 1], reach[b]);
    }
    run_tasks(table_.threads, crowded.size(),
              [&](std::size_t task) { sweep_bucket(crowded[task], reach[crowded[task]], found); });
  }

 private:
  std::span<range> bucket(std::size_t b) const {
    return {ranges_.data() + starts_[b], ranges_.data() + starts_[b + 1]};
  }

  /// Calls `visit(records)` on share `part` of the suspects.
  template <class Visit>
  void for_share(std::size_t part, std::size_t parts, Visit visit) const {
    const std::size_t low = count_ * part / parts;
    const std::size_t high = count_ * (part + 1) / parts;
    std::size_t before = 0;
    for (const wave& next : suspects_) {
      const std::size_t first = std::max(low, before);
      const std::size_t last = std::min<std::size_t>(high, before + next.last - next.first);
      if (first < last) {
        visit(wave{static_cast<std::uint32_t>(next.first + first - before),
                   static_cast<std::uint32_t>(next.first + last - before)});
      }
      before += next.last - next.first;
    }
  }

  void choose_splitters() {
    constexpr std::size_t per_bucket = 2;
    constexpr std::size_t tries = 16;
    if (buckets_ == 1) return;
    std::vector<std::uintptr_t> sample;
    const std::size_t step = count_ / (buckets_ * per_bucket);
    for (const wave& next : suspects_) {
      for (std::size_t i = next.first; i < next.last; i += step) {
        const block* const last =
            table_.records.data() + std::min<std::size_t>(i + tries, next.last);
        const auto* const found = std::find_if<const block*>(&table_[i], last, has_memory);
        if (found != last) sample.push_back(reinterpret_cast<std::uintptr_t>(found->address));
      }
    }
    std::ranges::sort(sample);
    splitters_.resize(buckets_);
    for (std::size_t b = 1; b != buckets_ && !sample.empty(); ++b) {
      splitters_[b] = sample[sample.size() * b / buckets_];
    }
  }

  /// Eight binary searches at a time, so that none waits for its own loads.
  void choose_buckets(std::span<const range> ranges, std::uint16_t* chosen) const {
    constexpr std::size_t lanes = 8;
    const std::uintptr_t* const splitters = splitters_.data();
    for (std::size_t i = 0; i < ranges.size(); i += lanes) {
      const std::size_t used = std::min(lanes, ranges.size() - i);
      std::array<std::size_t, lanes> b = {};
      const range* const next = &ranges[i];
      const auto search = [&](std::size_t count) FERRY_INLINE_LAMBDA {
        for (std::size_t step = buckets_ / 2; step != 0; step /= 2) {
#pragma GCC unroll 8
          for (std::size_t k = 0; k != count; ++k)
            b[k] += step & -std::size_t{splitters[b[k] + step] <= next[k].begin};
        }
        std::copy_n(b.begin(), count, chosen + i);
      };
      used == lanes ? search(lanes) : search(used);
    }
  }

  void scatter() {
    raw_vector<range> found;
    raw_vector<std::uint16_t> chosen;
    found.resize(count_);
    chosen.resize(count_);
    std::vector<std::uint32_t> cursors(tasks_ * buckets_);
    std::vector<std::size_t> ends(tasks_);
    run_tasks(table_.threads, tasks_, [&](std::size_t t) {
      const std::size_t first = count_ * t / tasks_;
      range* end = found.data() + first;
      for_share(t, tasks_, [&](wave part) {
        for_each_range(
            table_, part,
            [&](std::uintptr_t begin, std::uint64_t bytes, std::uint32_t i) FERRY_INLINE_LAMBDA {
              *end++ = {begin, i,
                        static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, long_size))};
            });
      });
      ends[t] = end - found.data();
      choose_buckets({found.data() + first, end}, chosen.data() + first);
      std::uint32_t* const counts = &cursors[t * buckets_];
      for (const std::uint16_t b : std::span(chosen.data() + first, chosen.data() + ends[t]))
        ++counts[b];
    });
    starts_.resize(buckets_ + 1);
    for (std::size_t b = 0; b != buckets_; ++b) {
      starts_[b + 1] = starts_[b];
      for (std::size_t t = 0; t != tasks_; ++t) {
        starts_[b + 1] += std::exchange(cursors[t * buckets_ + b], starts_[b + 1]);
      }
    }
    ranges_.resize(starts_.back());
    run_tasks(table_.threads, tasks_, [&](std::size_t t) {
      std::uint32_t* const next = &cursors[t * buckets_];
      range* const out = ranges_.data();
      for (std::size_t i = count_ * t / tasks_, last = ends[t]; i != last; ++i) {
        const std::uint32_t at = next[chosen[i]]++;
        __builtin_prefetch(out + at + 4, 1);
        out[at] = found[i];
      }
    });
  }

  /// Reports the clusters that start in a bucket. `end` is how far those of earlier ones reach.
  void sweep_bucket(std::size_t b, std::uintptr_t end,
                    function_ref<void(std::size_t, std::span<const range>)> found) const {
    std::size_t i = starts_[b];
    const auto skip_cluster = [&](std::size_t limit) {
      for (; i < limit && ranges_[i].begin < end; ++i) {
        const auto* const record = reinterpret_cast<const std::byte*>(&table_[ranges_[i].record]);
        prefetch_at<true>(record, 0);
        prefetch_at<true>(record, sizeof(block) - 1);
        end = std::max(end, end_of(table_, ranges_[i]));
      }
    };
    skip_cluster(starts_[b + 1]);
    while (i < starts_[b + 1]) {
      const std::size_t first = i;
      end = end_of(table_, ranges_[i++]);
      skip_cluster(ranges_.size());
      if (i - first > 1) found(b, {ranges_.data() + first, i - first});
    }
  }

  const table& table_;
  std::span<const wave> suspects_;
  std::size_t count_ = 0;
  std::size_t buckets_ = 1;
  std::size_t tasks_ = 1;
  std::vector<std::uintptr_t> splitters_;
  std::vector<std::uint32_t> starts_;
  raw_vector<range> ranges_;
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
