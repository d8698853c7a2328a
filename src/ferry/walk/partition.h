#pragma once

#include <ferry/format/config.h>
#include <ferry/walk/parallel.h>
#include <ferry/walk/table.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace ferry::detail {

/// The work that a record stands for: `units` things to do, which cost `cost` in all.
struct weight {
  std::uint64_t units = 0;
  std::uint64_t cost = 0;
};

/// Part of a record's work.
struct piece {
  std::uint32_t record;
  std::uint64_t first;
  std::uint64_t last;
  std::uint64_t cost_before;  ///< Of all the records before this one.
};

/// Splits a range of records among threads by cost, and splits a large record too.
class partition {
 public:
  static constexpr std::uint32_t chunk = 512;

  template <class Weigh>
  void measure(unsigned threads, wave range, Weigh weigh) {
    range_ = range;
    const std::size_t chunks = (range.last - range.first + chunk - 1) / chunk;
    starts_.assign(chunks + 1, 0);
    run_ranges(threads, chunks, 8, [&](std::size_t first, std::size_t last) {
      for (std::size_t c = first; c != last; ++c) {
        const std::uint32_t begin = range.first + c * chunk;
        const std::uint32_t end = begin + std::min(chunk, range.last - begin);
        std::uint64_t sum = 0;
        for (std::uint32_t i = begin; i != end; ++i) sum += weigh(i).cost;
        starts_[c + 1] = sum;
      }
    });
    // Saturates, so that the caller can refuse a total that is absurd.
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin(),
                     [](std::uint64_t a, std::uint64_t b) { return std::min(a + b, most); });
  }

  std::uint64_t total() const { return starts_.back(); }

  /// Calls `task(each)` on each thread's share, where `each(visit)` calls `visit(piece)` in order.
  /// No share costs much less than `grain`. Records that cost nothing are left out.
  template <class Weigh, class Task>
  void run(unsigned threads, std::uint64_t grain, Weigh weigh, Task task) const {
    const std::uint64_t tasks =
        std::clamp<std::uint64_t>(total() / grain, 1, threads < 2 ? 1 : threads * tasks_per_thread);
    run_tasks(threads, tasks, [&](std::size_t t) {
      task([&](auto&& visit) {
        visit_between(share(total(), t, tasks), share(total(), t + 1, tasks), weigh, visit);
      });
    });
  }

 private:
  static constexpr std::uint64_t most = std::uint64_t{1} << 62;

  static std::uint64_t share(std::uint64_t whole, std::uint64_t part, std::uint64_t parts) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(whole) * part / parts);
  }

  template <class Weigh, class Visit>
  FERRY_INLINE void visit_between(std::uint64_t low, std::uint64_t high, Weigh& weigh,
                                  Visit& visit) const {
    const std::size_t c = std::ranges::upper_bound(starts_, low) - starts_.begin() - 1;
    std::uint64_t before = starts_[c];
    for (std::uint32_t i = range_.first + c * chunk; before < high; ++i) {
      const weight work = weigh(i);
      const std::uint64_t after = before + work.cost;
      if (after > low && work.cost != 0) {
        const std::uint64_t first = before < low ? share(work.units, low - before, work.cost) : 0;
        const std::uint64_t last =
            after > high ? share(work.units, high - before, work.cost) : work.units;
        if (first != last) visit(piece{i, first, last, before});
      }
      before = after;
    }
  }

  wave range_ = {};
  std::vector<std::uint64_t> starts_;
};

}  // namespace ferry::detail
