#include <ferry/format/error.h>
#include <ferry/walk/partition.h>
#include <ferry/walk/sheets.h>
#include <ferry/walk/walk.h>
#include <ferry/walk/walker.h>

#include <algorithm>
#include <atomic>
#include <functional>

namespace ferry::detail {
namespace {

/// With fewer records or slots than this, waking other threads costs more than it saves.
constexpr std::uint64_t wide = 2048;
constexpr std::uint64_t wide_when_awake = 320;
constexpr std::uint64_t narrow_step = 256;
constexpr std::uint64_t grain = 48;

/// A block's slots, unless they are left for sheets.
FERRY_INLINE weight slots_now(const table& records, std::uint32_t index) {
  const std::uint64_t count = records[index].count;
  const layout& type = records[index].type();
  return {count, has_sheets(records, type, count) ? 0 : count * type.slots.size()};
}

}  // namespace

walker::walker(table& records, const root_type& first, const walk_mode& mode)
    : table_(records),
      first_(first),
      mode_(mode),
      duplicates_(records, first.last_visits.load(std::memory_order_relaxed)) {
  // Overlapping arrays are walked once each, so an arena could otherwise ask for quadratic work.
  if (records.side.what != side::host)
    budget_ = std::min(budget_, 2 * records.side.arena.size() + wide);
}

void walker::spend(std::uint64_t work, std::uint32_t record) {
  if (work <= budget_) {
    budget_ -= work;
  } else if (table_.side.what != side::host) {
    throw error(table_.path(record),
                "the arena's arrays overlap too often to be checked in linear time",
                "send fewer overlapping arrays of objects that hold links or bools");
  } else {
    throw error(table_.path(record), "more than 4 billion pointers and containers",
                "correct the count, or send the data in several arenas");
  }
}

/// Once a walk is large it will probably be as large as the last, and growing in steps is slow.
FERRY_INLINE void walker::extend(std::uint64_t more) {
  const std::uint64_t size = table_.size() + more;
  if (size > wide && table_.size() <= wide) {
    table_.records.reserve(
        std::max<std::uint64_t>(size, first_.last_records.load(std::memory_order_relaxed)));
  }
  table_.records.resize(size);
}

expander walker::make_expander() const {
  return {table_, mode_.seen != nullptr ? &mode_.seen->mine() : nullptr, mode_.marks_all};
}

void walker::take_results(expander& from) {
  const std::scoped_lock lock(mutex_);
  offered_ += from.pending();
  table_.uniform_flow &= from.uniform_flow();
  deferred_.insert(deferred_.end(), from.deferred().begin(), from.deferred().end());
}

/// Returns false, having done nothing, if there is enough to do for many threads.
template <class Queue>
FERRY_INLINE bool walker::expand_alone(wave range, Queue& queue) {
  std::uint32_t parents[narrow_step];
  std::size_t count = 0;
  std::uint64_t children = 0;
  std::uint64_t all_slots = 0;
  select(table_, range, is_walked, [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
    const std::uint64_t slots = slots_now(table_, i).cost;
    parents[count] = i;
    count += slots != 0 ? 1 : 0;
    children += slots;
    all_slots += slot_weights(table_)(i).cost;
  });
  if (all_slots > wide && table_.threads > 1) {
    if (children > wide) return false;
    table_.waves.push_back(range);
  }
  if (all_slots != 0) table_.childless = range.last;
  std::uint32_t child = table_.size();
  spend(children, range.first);
  extend(children);
  for (const std::uint32_t i : std::span(parents, count)) {
    table_[i].link = child;
    queue.add(i, 0, table_[i].count, child);
    child += slots_now(table_, i).cost;
  }
  queue.flush();
  return true;
}

void walker::expand_in_parallel(wave range) {
  const partition shares(table_.threads, range, records_where(table_, is_walked),
                         [this](std::uint32_t i)
                             FERRY_INLINE_LAMBDA { return slots_now(table_, i); });
  const std::uint32_t first_child = table_.size();
  spend(shares.total(), range.first);
  extend(shares.total());
  table_.waves.push_back(range);
  shares.run(grain, [&](auto each) {
    expander mine = make_expander();
    row_queue queue(table_, std::ref(mine));
    each([&](const piece& work) FERRY_INLINE_LAMBDA {
      const std::uint32_t children = first_child + work.cost_before;
      if (work.first == 0) table_[work.record].link = children;
      queue.add(work.record, work.first, work.last, children);
    });
    queue.flush();
    take_results(mine);
  });
}

/// Eight bytes of them count as one slot.
void walker::check_bools_in(wave range) {
  const geometry in = table_.side.geometry();
  const auto weigh = [&](std::uint32_t i) {
    const block& record = table_[i];
    return weight{record.count,
                  record.type().bools.empty() ? 0 : 1 + record.count * record.type().size[in] / 8};
  };
  std::uint64_t cost = 0;
  select(table_, range, is_walked, [&](std::uint32_t i) { cost += weigh(i).cost; });
  spend(cost, range.first);
  if (cost == 0) return;
  partition(cost > 16 * wide ? table_.threads : 1, range, records_where(table_, is_walked), weigh)
      .run(2 * wide, [&](auto each) {
        each([&](const piece& work) {
          check_bools(table_, work.record, in, table_[work.record].address, work.first, work.last);
        });
      });
}

FERRY_INLINE bool walker::has_work_for_threads() const {
  return table_.threads > 1 &&
         table_.size() - next_ > (table_.waves.empty() ? wide : wide_when_awake);
}

bool walker::run() {
  expander alone = make_expander();
  row_queue queue(table_, std::ref(alone));
  for (std::uint32_t i = next_; i != table_.size(); ++i) alone.note(i);
  while (next_ != table_.size()) {
    const bool is_wide = has_work_for_threads();
    const std::uint64_t length = is_wide
                                     ? table_.size() - next_
                                     : std::min<std::uint64_t>(table_.size() - next_, narrow_step);
    const wave range{next_, static_cast<std::uint32_t>(next_ + length)};
    const bool is_all = range.last == table_.size();
    const std::uint64_t before = offered_ + alone.pending();
    if (mode_.drops_duplicates) duplicates_.drop(range, before, is_wide ? table_.threads : 1);
    if (mode_.has_bools) check_bools_in(range);
    if (is_wide || !expand_alone(range, queue)) {
      expand_in_parallel(range);
      if (mode_.seen != nullptr && mode_.seen->is_doubtful()) return false;
    }
    if (alone.is_doubtful()) return false;
    next_ = is_all && offered_ + alone.pending() == before ? table_.size() : range.last;
  }
  take_results(alone);
  if (table_.size() > wide) {
    first_.last_records.store(table_.size(), std::memory_order_relaxed);
    first_.last_visits.store(offered_ - duplicates_.dropped(), std::memory_order_relaxed);
  }
  expand_sheets();
  return mode_.seen == nullptr || !mode_.seen->is_doubtful();
}

}  // namespace ferry::detail
