#pragma once

#include <ferry/base/memory.h>
#include <ferry/base/parallel.h>
#include <ferry/base/sort_by_start.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace ferry::detail {

inline constexpr std::size_t most_buckets = 1024;

/// Fewer items than this are sorted in one bucket.
inline constexpr std::size_t bucket_grain = 2048;

inline constexpr auto starts_earlier = [](const auto& a, const auto& b) {
  return a.begin < b.begin;
};

/// The first half of a stable sample sort: items go to buckets of about equal size, which fit in a
/// core's cache. Equal items share a bucket. Raising an item's `begin` must not make it less.
template <class Item>
class buckets {
 public:
  /// There are at most `count` items. `list(first, last, room)` returns a span of those that come
  /// from that part of [0, count), which it may write at `room`.
  template <class List, class Less>
  buckets(std::size_t count, List list, Less less, unsigned threads) : threads_(threads) {
    const std::size_t size =
        count <= bucket_grain
            ? 1
            : std::clamp<std::size_t>(std::bit_ceil(count / bucket_grain), 32, most_buckets);
    const std::size_t tasks = threads < 2 ? 1 : std::min<std::size_t>(size, threads);
    raw_vector<Item> listed;
    listed.resize(count);
    std::vector<std::span<const Item>> parts(tasks);
    run_tasks(threads, tasks, [&](std::size_t t) {
      const std::size_t first = count * t / tasks;
      parts[t] = list(first, count * (t + 1) / tasks, listed.data() + first);
    });
    starts_.resize(size + 1);
    deal(parts, count, splitters_of(parts, less), less);
  }

  std::size_t size() const { return starts_.size() - 1; }
  /// How many items lie in the buckets before one.
  std::size_t start(std::size_t bucket) const { return starts_[bucket]; }

  /// Calls `sort(index, bucket, scratch)` on each, on many threads.
  template <class Sort>
  void each(Sort sort) const {
    run_tasks(threads_, size(), [&](std::size_t b) {
      raw_vector<Item> scratch;
      scratch.resize(starts_[b + 1] - starts_[b]);
      sort(b, std::span(items.data() + starts_[b], scratch.size()), std::span<Item>(scratch));
    });
  }

  raw_vector<Item> items;

 private:
  /// The least item of each bucket. The first is never read.
  template <class Less>
  std::vector<Item> splitters_of(std::span<const std::span<const Item>> parts, Less less) const {
    constexpr std::size_t per_bucket = 4;
    if (size() == 1) return {};
    std::size_t total = 0;
    for (const std::span<const Item> part : parts) total += part.size();
    std::vector<Item> sample;
    for (const std::span<const Item> part : parts) {
      for (std::size_t i = 0; i < part.size(); i += total / (size() * per_bucket) + 1)
        sample.push_back(part[i]);
    }
    std::sort(sample.begin(), sample.end(), less);
    std::vector<Item> splitters(size());
    for (std::size_t b = 1; b != size() && total != 0; ++b) {
      splitters[b] = sample[sample.size() * b / size()];
      if (b == 1 || less(splitters[b - 1], splitters[b])) continue;
      // A start that very many have gets a bucket to itself, which then needs no sorting.
      splitters[b] = splitters[b - 1];
      splitters[b].begin = std::max(splitters[b].begin, splitters[b].begin + 1);
    }
    return splitters;
  }

  /// Eight binary searches at a time, so that none waits for its own loads.
  template <class Less>
  static void choose(std::span<const Item> part, std::span<const Item> splitters, Less less,
                     std::uint16_t* chosen) {
    constexpr std::size_t lanes = 8;
    for (std::size_t i = 0; i < part.size(); i += lanes) {
      const std::size_t used = std::min(lanes, part.size() - i);
      std::array<std::size_t, lanes> b = {};
      const Item* const next = &part[i];
      const auto search = [&](std::size_t count) FERRY_INLINE_LAMBDA {
        for (std::size_t step = splitters.size() / 2; step != 0; step /= 2) {
#pragma GCC unroll 8
          for (std::size_t k = 0; k != count; ++k)
            b[k] += step & -std::size_t{!less(next[k], splitters[b[k] + step])};
        }
        std::copy_n(b.begin(), count, chosen + i);
      };
      used == lanes ? search(lanes) : search(used);
    }
  }

  template <class Less>
  void deal(std::span<const std::span<const Item>> parts, std::size_t count,
            const std::vector<Item>& splitters, Less less) {
    const std::size_t tasks = parts.size();
    raw_vector<std::uint16_t> chosen;
    chosen.resize(count);
    const auto chosen_for = [&](std::size_t t) { return chosen.data() + count * t / tasks; };
    std::vector<std::size_t> cursors(tasks * size());
    run_tasks(threads_, tasks, [&](std::size_t t) {
      choose(parts[t], splitters, less, chosen_for(t));
      std::size_t* const counts = &cursors[t * size()];
      for (const std::uint16_t b : std::span(chosen_for(t), parts[t].size())) ++counts[b];
    });
    for (std::size_t b = 0; b != size(); ++b) {
      starts_[b + 1] = starts_[b];
      for (std::size_t t = 0; t != tasks; ++t)
        starts_[b + 1] += std::exchange(cursors[t * size() + b], starts_[b + 1]);
    }
    items.resize(starts_.back());
    run_tasks(threads_, tasks, [&](std::size_t t) {
      std::size_t* const next = &cursors[t * size()];
      Item* const out = items.data();
      const std::uint16_t* bucket = chosen_for(t);
      for (const Item& item : parts[t]) {
        Item* const to = out + next[*bucket++]++;
        __builtin_prefetch(to + 4, 1);
        *to = item;
      }
    });
  }

  unsigned threads_;
  std::vector<std::size_t> starts_;
};

/// `sort_by_start` on many threads. It then calls `finish(part)` on parts that split no ranges with
/// one start.
template <class Range, class Finish>
void sort_on_threads(raw_vector<Range>& ranges, unsigned threads, Finish finish) {
  const auto sort = [&](std::size_t, std::span<Range> part, std::span<Range> scratch) {
    sort_by_start(part, scratch);
    finish(part);
  };
  if (threads < 2 || ranges.size() < 4 * bucket_grain) {
    raw_vector<Range> scratch;
    if (ranges.size() > few_to_sort) scratch.resize(ranges.size());
    return sort(0, ranges, scratch);
  }
  const auto part = [&](std::size_t first, std::size_t last, Range*) {
    return std::span<const Range>(ranges.data() + first, last - first);
  };
  buckets<Range> dealt(ranges.size(), part, starts_earlier, threads);
  dealt.each(sort);
  ranges = std::move(dealt.items);
}

}  // namespace ferry::detail
