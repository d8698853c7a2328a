#include <ferry/walk/locate.h>
#include <ferry/walk/parallel.h>
#include <ferry/walk/ranges.h>
#include <ferry/walk/select.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <limits>
#include <mutex>
#include <numeric>
#include <vector>

namespace ferry::detail {
namespace {

constexpr std::uint32_t long_size = std::numeric_limits<std::uint32_t>::max();
constexpr std::size_t grain = 2048;

/// What lies inside its holder has no memory of its own.
constexpr auto has_memory = [](const block& record) { return record.walked() & !record.has(block::embedded); };

FERRY_INLINE std::uint64_t bytes_of(const table& records, const block& record) {
  const site& how = record.site();
  const std::uint64_t size = how.target->size[records.side.geometry()];
  if (record.spare == 0 && how.storage != storage::gathered) [[likely]] {
    return (record.count + (how.terminated ? 1 : 0)) * size;
  }
  if (records.side.what == side::host && how.storage == storage::gathered) return 0;
  return memory_of(record, records.side).count * size;
}

template <class Visit>
FERRY_INLINE void for_each_range(const table& records, std::size_t first, std::size_t last, Visit visit) {
  select(records, {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last)}, has_memory,
         [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
           const std::uint64_t bytes = bytes_of(records, records[i]);
           if (bytes != 0) visit(reinterpret_cast<std::uintptr_t>(records[i].address), bytes, i);
         });
}

/// Blocks often come in long runs of ascending addresses. If no two runs interleave, nothing overlaps.
bool runs_are_apart(const table& records) {
  struct hull {
    std::uintptr_t begin;
    std::uintptr_t end;
  };
  constexpr std::size_t most_per_task = 48;
  // A run ends at a long jump too, so that one block on the stack does not make it span the heap.
  constexpr std::uintptr_t longest_jump = std::uintptr_t{1} << 26;
  raw_vector<hull> all;
  std::mutex mutex;
  std::atomic<bool> too_many = false;
  run_ranges(records.size() > 2 * grain ? records.threads : 1, records.size(), grain / 4, [&](std::size_t first, std::size_t last) {
    std::array<hull, most_per_task + select_length + 1> runs;
    std::size_t count = 0;
    hull run = {};
    for (; first != last; first = std::min(first + select_length, last)) {
      for_each_range(records, first, std::min(first + select_length, last),
                     [&](std::uintptr_t begin, std::uint64_t bytes, std::uint32_t) FERRY_INLINE_LAMBDA {
                       if (begin - run.end > longest_jump || run.end == 0) {
                         if (run.end != 0) runs[count++] = run;
                         run.begin = begin;
                       }
                       run.end = begin + bytes;
                     });
      if (count > most_per_task) too_many = true;
      if (too_many.load(std::memory_order_relaxed)) return;
    }
    if (run.end != 0) runs[count++] = run;
    const std::scoped_lock lock(mutex);
    all.resize(all.size() + count);
    std::copy_n(runs.begin(), count, all.end() - count);
  });
  if (too_many) return false;
  std::ranges::sort(all, {}, &hull::begin);
  return std::ranges::adjacent_find(all, [](hull a, hull b) { return b.begin < a.end; }) == all.end();
}

/// A counting sort on the leading bits that differ, and again inside each count that is large.
void sort_by_start(std::span<range> ranges, std::span<range> scratch) {
  constexpr std::size_t few = 24;
  constexpr int most_bits = 11;
  if (ranges.size() > few) {
    if (std::ranges::is_sorted(ranges, {}, &range::begin)) return;
    const auto [low, high] = std::ranges::minmax(ranges, {}, &range::begin);
    const int bits = std::min<int>(std::bit_width(ranges.size()), most_bits);
    const int shift = std::max<int>(static_cast<int>(std::bit_width(high.begin - low.begin)) - bits, 0);
    const auto digit = [&, base = low.begin](const range& r) { return (r.begin - base) >> shift; };
    std::array<std::uint32_t, (1 << most_bits) + 1> starts;
    const auto used = std::span(starts).first((std::size_t{1} << bits) + 1);
    std::ranges::fill(used, 0);
    for (const range& next : ranges) ++starts[digit(next) + 1];
    std::partial_sum(used.begin(), used.end(), used.begin());
    for (const range& next : ranges) scratch[starts[digit(next)]++] = next;
    std::copy_n(scratch.begin(), ranges.size(), ranges.begin());
    for (std::uint32_t first = 0; const std::uint32_t last : used) {
      if (last - first > few) sort_by_start(ranges.subspan(first, last - first), scratch);
      first = last;
    }
  }
  for (std::size_t i = 1; i < ranges.size(); ++i) {
    const range next = ranges[i];
    std::size_t j = i;
    for (; j != 0 && ranges[j - 1].begin > next.begin; --j) ranges[j] = ranges[j - 1];
    ranges[j] = next;
  }
}

/// A sample sort: ranges go to buckets of about equal size, which fit in a core's cache.
class range_sorter {
 public:
  explicit range_sorter(const table& records)
      : table_(records),
        buckets_(records.size() < grain ? 1 : std::clamp<std::size_t>(std::bit_floor(records.size() / grain), 32, most_cluster_tasks)),
        tasks_(records.threads < 2 ? 1 : std::min<std::size_t>(buckets_, 2 * records.threads)) {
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
        sort_by_start(bucket(b), {scratch.data(), scratch.size()});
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
      const bool spills = starts_[b + 1] != ranges_.size() && ranges_[starts_[b + 1]].begin < reach[b + 1];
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

  void choose_splitters() {
    constexpr std::size_t per_bucket = 4;
    if (buckets_ == 1) return;
    std::vector<std::uintptr_t> sample;
    const std::size_t wanted = buckets_ * per_bucket;
    for (std::size_t i = 0; i != wanted; ++i) {
      const block* const first = &table_[table_.size() * i / wanted];
      const block* const last = std::min<const block*>(first + 16, &table_[table_.size() * (i + 1) / wanted - 1] + 1);
      const block* const found = std::find_if(first, last, has_memory);
      if (found != last) sample.push_back(reinterpret_cast<std::uintptr_t>(found->address));
    }
    std::ranges::sort(sample);
    splitters_.resize(buckets_);
    for (std::size_t b = 1; b != buckets_ && !sample.empty(); ++b) {
      splitters_[b] = sample[sample.size() * b / buckets_];
    }
  }

  FERRY_INLINE std::size_t bucket_of(std::uintptr_t begin) const {
    std::size_t b = 0;
    for (std::size_t step = buckets_ / 2; step != 0; step /= 2) {
      b += step & -std::size_t{splitters_[b + step] <= begin};
    }
    return b;
  }

  void scatter() {
    std::vector<std::uint32_t> cursors(tasks_ * buckets_);
    raw_vector<std::uint16_t> chosen;
    chosen.resize(table_.size());
    const auto each = [&](auto visit) {
      run_tasks(table_.threads, tasks_, [&](std::size_t t) {
        std::uint32_t* const mine = &cursors[t * buckets_];
        for_each_range(table_, table_.size() * t / tasks_, table_.size() * (t + 1) / tasks_,
                       [&](std::uintptr_t begin, std::uint64_t bytes, std::uint32_t i) FERRY_INLINE_LAMBDA {
                         visit(mine, range{begin, i, static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes, long_size))});
                       });
      });
    };
    each([&](std::uint32_t* counts, const range& next) {
      ++counts[chosen[next.record] = static_cast<std::uint16_t>(bucket_of(next.begin))];
    });
    starts_.resize(buckets_ + 1);
    for (std::size_t b = 0; b != buckets_; ++b) {
      starts_[b + 1] = starts_[b];
      for (std::size_t t = 0; t != tasks_; ++t) {
        starts_[b + 1] += std::exchange(cursors[t * buckets_ + b], starts_[b + 1]);
      }
    }
    ranges_.resize(starts_.back());
    each([&](std::uint32_t* ends, const range& next) { ranges_[ends[chosen[next.record]]++] = next; });
  }

  /// Reports the clusters that start in a bucket. `end` is how far those of earlier ones reach.
  void sweep_bucket(std::size_t b, std::uintptr_t end,
                    function_ref<void(std::size_t, std::span<const range>)> found) const {
    std::size_t i = starts_[b];
    const auto skip_cluster = [&](std::size_t limit) {
      for (; i < limit && ranges_[i].begin < end; ++i) end = std::max(end, end_of(table_, ranges_[i]));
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
  std::size_t buckets_;
  std::size_t tasks_;
  std::vector<std::uintptr_t> splitters_;
  std::vector<std::uint32_t> starts_;
  raw_vector<range> ranges_;
};

}  // namespace

std::uintptr_t end_of(const table& records, const range& memory) {
  return memory.begin +
         (memory.short_size != long_size ? memory.short_size : bytes_of(records, records[memory.record]));
}

void find_clusters(const table& records, function_ref<void(std::size_t, std::span<const range>)> found) {
  if (!runs_are_apart(records)) range_sorter(records).sweep(found);
}

}  // namespace ferry::detail
