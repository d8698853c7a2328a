#include <ferry/format/error.h>
#include <ferry/walk/bools.h>
#include <ferry/walk/seeds.h>
#include <ferry/walk/sheets.h>
#include <ferry/walk/walker.h>

#include <algorithm>
#include <atomic>
#include <functional>

namespace ferry::detail {
namespace {

constexpr std::uint64_t narrow_step = 256;
constexpr std::uint64_t grain = 48;

}  // namespace

walker::walker(table& records, const root_type& first, const walk_mode& mode)
    : table_(records),
      first_(first),
      mode_(mode),
      duplicates_(records, first.last_visits.load(std::memory_order_relaxed)),
      pools_(records, std::span(first.pooled).first(mode.finds_pools ? first.pooled.size() : 0)) {
  // Overlapping arrays are walked once each, so an arena could otherwise ask for quadratic work.
  if (records.side.what != side::host)
    budget_ = std::min(budget_, 2 * records.side.arena.size() + wide);
}

/// A block's slots, unless they are left for later.
FERRY_INLINE weight walker::slots_now(std::uint32_t index) const {
  const block& record = table_[index];
  const layout& type = record.type();
  const bool is_left = has_sheets(table_, type, record.count) || record.has(block::ends_in_pools) ||
                       (leaves_seeds() && is_seed(table_, record));
  return {record.count, is_left ? 0 : record.count * type.slots.size()};
}

void walker::spend(std::uint64_t work, std::uint32_t record) {
  if (work <= budget_) {
    budget_ -= work;
  } else if (table_.side.what != side::host) {
    throw error(table_.path(record),
                "the arena's arrays overlap too often to be checked in linear time",
                "send fewer overlapping arrays of objects that hold links or bools");
  } else {
    throw_too_many_slots(table_, record);
  }
}

/// Shared blocks and cycles make a walk grow without end, so it looks for them each time it
/// doubles.
bool walker::may_add(std::uint64_t slots) {
  if (table_.size() + slots <= unsettled_ || mode_.seen == nullptr) return true;
  unsettled_ = 2 * (table_.size() + slots);
  has_stopped_ = !mode_.seen->settle();
  return !has_stopped_;
}

/// Once a walk is large it will probably be as large as the last, and growing in steps is slow.
/// Regions may come on top.
void walker::extend(std::uint64_t more) {
  const std::uint64_t size = table_.size() + more;
  if (size > wide && table_.size() <= wide) {
    const auto likely =
        std::max<std::uint64_t>(size, first_.last_records.load(std::memory_order_relaxed));
    table_.records.reserve(likely + likely / 4);
  }
  table_.records.resize(size);
}

expander walker::make_expander() const {
  const bool marks = mode_.seen != nullptr && mode_.marks != marking::nodes;
  return {table_, pools_, marks ? &mode_.seen->mine() : nullptr, mode_.marks == marking::all};
}

void walker::take_results(expander& from) {
  const std::scoped_lock lock(mutex_);
  take_own_results(from);
}

/// While no other thread runs.
void walker::take_own_results(expander& from) {
  offered_ += from.pending();
  has_joined_cursors_ |= from.has_duplicates();
  table_.uniform_flow &= from.uniform_flow();
  deferred_.insert(deferred_.end(), from.deferred().begin(), from.deferred().end());
}

void walker::expand_unnoted(const rows& elements) {
  expander unheard(table_, pools_, nullptr, false);
  unheard(elements);
  has_joined_cursors_ |= unheard.has_duplicates();
  table_.uniform_flow &= unheard.uniform_flow();
}

/// Returns false, having done nothing, if there is enough to do for many threads.
FERRY_INLINE bool walker::expand_alone(wave range, expander& alone) {
  std::uint32_t parents[narrow_step];
  std::size_t count = 0;
  std::uint64_t children = 0;
  std::uint64_t all_slots = 0;
  select(table_, range, is_walked, [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
    const std::uint64_t slots = slots_now(i).cost;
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
  if (!may_add(children)) return true;
  std::uint32_t child = table_.size();
  spend(children, range.first);
  extend(children);
  // A pointer may lie beside its pool, so the records of a small level wait for `find_pools`.
  is_level_unnoted_ = pools_.is_open() && range.first == level_.first &&
                      range.last == level_.last && children <= narrow_step;
  row_queue queue(table_, [&](const rows& elements) {
    is_level_unnoted_ ? expand_unnoted(elements) : alone(elements);
  });
  for (const std::uint32_t i : std::span(parents, count)) {
    table_[i].link = child;
    queue.add(i, 0, table_[i].count, child);
    child += slots_now(i).cost;
  }
  queue.flush();
  return true;
}

void walker::expand_in_parallel(wave range) {
  const partition shares(table_.threads, range, records_where(table_, is_walked),
                         [this](std::uint32_t i) FERRY_INLINE_LAMBDA { return slots_now(i); });
  if (!may_add(shares.total())) return;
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

/// Visits some of the waiting records. While it takes pools, those are of one level.
FERRY_INLINE void walker::step(expander& alone) {
  const std::uint64_t waiting = (pools_.is_open() ? level_.last : table_.size()) - next_;
  const bool is_wide = is_worth_threads(table_.threads, waiting, !table_.waves.empty());
  const std::uint64_t length = is_wide ? waiting : std::min(waiting, narrow_step);
  const wave range{next_, static_cast<std::uint32_t>(next_ + length)};
  if (mode_.drops_duplicates)
    duplicates_.drop(range, offered_ + alone.pending(), is_wide ? table_.threads : 1);
  if (mode_.has_bools) check_bools_in(range);
  if (is_wide || !expand_alone(range, alone)) expand_in_parallel(range);
  if (pools_.is_open() && range.last == level_.last) find_pools(alone);
  next_ = range.last;
}

/// If the records that it starts from `are_new`, no expander has written them.
void walker::expand_records(bool are_new) {
  expander alone = make_expander();
  for (std::uint32_t i = next_; are_new && i != table_.size(); ++i) alone.note(i);
  if (pools_.is_open()) find_pools(alone);
  // No record from `end` on needs a visit, or may repeat.
  for (std::uint32_t end = table_.size(); next_ < end && !has_stopped_;) {
    const std::uint64_t before = offered_ + alone.pending();
    if (!first_.has_chains || !follow_chain(alone)) step(alone);
    if (offered_ + alone.pending() != before) end = table_.size();
  }
  if (pools_.is_open() && level_.last != table_.size()) find_pools(alone);
  next_ = table_.size();
  pools_.close();
  take_own_results(alone);
}

bool walker::run() {
  expand_records(true);
  if (has_stopped_) return false;
  leaves_seeds() ? expand_sheets_and_nodes() : expand_sheets(mode_.keeps_leaves);
  if (!first_.pooled.empty()) pools_.note_uses();
  if (table_.size() > wide && !has_stopped_) {
    first_.last_records.store(table_.size(), std::memory_order_relaxed);
    first_.last_visits.store(offered_ - duplicates_.dropped(), std::memory_order_relaxed);
  }
  return !has_stopped_;
}

}  // namespace ferry::detail
