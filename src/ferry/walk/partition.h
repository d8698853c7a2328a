#pragma once

#include <ferry/base/parallel.h>
#include <ferry/format/config.h>
#include <ferry/walk/select.h>
#include <ferry/walk/table.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace ferry::detail {

/// With fewer things to visit than this, waking other threads costs more than it saves.
inline constexpr std::uint64_t wide = 2048;

/// Whether a walk should share what is `waiting`. Threads that an earlier wave woke cost less.
inline bool is_worth_threads(unsigned threads, std::uint64_t waiting, bool are_awake) {
  constexpr std::uint64_t wide_when_awake = 320;
  return threads > 1 && waiting > (are_awake ? wide_when_awake : wide);
}

/// The work that a record stands for: `units` things to do, from `first` on, which cost `cost` in
/// all.
struct weight {
  std::uint64_t units = 0;
  std::uint64_t cost = 0;
  std::uint64_t first = 0;
};

/// How much of `whole` comes before part `part` of `parts` equal ones.
inline std::uint64_t share(std::uint64_t whole, std::uint64_t part, std::uint64_t parts) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(whole) * part / parts);
}

/// Part of a record's work.
struct piece {
  std::uint32_t record;
  std::uint64_t first;
  std::uint64_t last;
  std::uint64_t cost_before;  ///< Of all the records before this one.
};

/// Splits the records of a range among threads by cost, and splits a large record too. `Each` lists
/// those that have work, as `records_where` does, and `Weigh` gives each one's weight.
template <class Each, class Weigh>
class partition {
 public:
  /// With one thread it weighs nothing yet, and `total` is not known.
  partition(unsigned threads, wave range, Each each, Weigh weigh)
      : threads_(threads), range_(range), each_(each), weigh_(weigh) {
    if (threads > 1) measure();
  }

  /// For a range from 0 whose chunks have been weighed already.
  partition(unsigned threads, wave range, Each each, Weigh weigh, const weighed_chunks& known)
      : threads_(threads),
        range_(range),
        chunk_(known.length),
        each_(each),
        weigh_(weigh),
        starts_(known.starts) {}

  std::uint64_t total() const { return starts_.back(); }

  /// Calls `task(each)` on each thread's share, where `each(visit)` calls `visit(piece)` in order.
  /// No share costs much less than `grain`. It allocates nothing.
  template <class Task>
  void run(std::uint64_t grain, Task task) const {
    const std::uint64_t tasks = threads_ < 2 ? 1 : tasks_for(total() / grain, threads_);
    run_tasks(threads_, tasks, [&](std::size_t t) {
      task([&](auto visit) FERRY_INLINE_LAMBDA {
        visit_between(tasks == 1 ? 0 : share(total(), t, tasks),
                      t + 1 == tasks ? most : share(total(), t + 1, tasks), visit);
      });
    });
  }

 private:
  static constexpr std::uint64_t most = std::uint64_t{1} << 62;
  static constexpr std::array<std::uint64_t, 2> one_chunk = {0, most};

  wave chunks(std::size_t first, std::size_t last) const {
    return {static_cast<std::uint32_t>(range_.first + first * chunk_),
            static_cast<std::uint32_t>(
                std::min<std::uint64_t>(range_.first + last * chunk_, range_.last))};
  }

  void measure() {
    starts_.assign((range_.last - range_.first + chunk_ - 1) / chunk_ + 1, 0);
    run_ranges(range_.last - range_.first > 1024 ? threads_ : 1, starts_.size() - 1, 1,
               [&](std::size_t first, std::size_t last) {
                 for (std::size_t c = first; c != last; ++c) {
                   std::uint64_t sum = 0;
                   each_(chunks(c, c + 1),
                         [&](std::uint32_t i) FERRY_INLINE_LAMBDA { sum += weigh_(i).cost; });
                   starts_[c + 1] = sum;
                 }
               });
    // Saturates, so that the caller can refuse a total that is absurd.
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin(),
                     [](std::uint64_t a, std::uint64_t b) { return std::min(a + b, most); });
  }

  /// It passes over chunks that cost nothing, of which one share could otherwise get thousands.
  template <class Visit>
  FERRY_INLINE void visit_between(std::uint64_t low, std::uint64_t high, Visit& visit) const {
    const std::span<const std::uint64_t> starts =
        starts_.empty() ? std::span<const std::uint64_t>(one_chunk) : starts_;
    for (auto end = std::ranges::upper_bound(starts, low); end != starts.end() && end[-1] < high;
         end = std::upper_bound(end, starts.end(), *end)) {
      const std::size_t c = end - starts.begin() - 1;
      visit_part(starts_.empty() ? range_ : chunks(c, c + 1), end[-1], low, high, visit);
    }
  }

  /// The records before `part` cost `cost`.
  template <class Visit>
  FERRY_INLINE void visit_part(wave part, std::uint64_t cost, std::uint64_t low, std::uint64_t high,
                               Visit& visit) const {
    each_(part, [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
      const weight work = weigh_(i);
      piece mine{i, work.first, work.first + work.units, cost};
      cost += work.cost;
      if (mine.cost_before < low || cost > high) [[unlikely]] {
        if (cost <= low || mine.cost_before >= high) return;
        if (mine.cost_before < low)
          mine.first += share(work.units, low - mine.cost_before, work.cost);
        if (cost > high)
          mine.last = work.first + share(work.units, high - mine.cost_before, work.cost);
      }
      if (work.cost != 0 && mine.first != mine.last) visit(mine);
    });
  }

  unsigned threads_;
  wave range_;
  std::uint64_t chunk_ = std::clamp((range_.last - range_.first) / 512, 4U, 1024U);
  Each each_;
  Weigh weigh_;
  std::vector<std::uint64_t> starts_;
};

/// The elements of a walked record, which cost one for each slot that is not a leaf.
inline auto slot_weights(const table& records) {
  return [&records](std::uint32_t i) FERRY_INLINE_LAMBDA {
    const std::uint64_t count = records.has_brief_slots(records[i]) ? 0 : records[i].count;
    return weight{count, count * records[i].type().slots.size()};
  };
}

}  // namespace ferry::detail
