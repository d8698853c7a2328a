#include <ferry/format/error.h>
#include <ferry/walk/duplicates.h>
#include <ferry/walk/expander.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/inner_blocks.h>
#include <ferry/walk/overlap.h>
#include <ferry/walk/partition.h>
#include <ferry/walk/roots_apart.h>
#include <ferry/walk/walk.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>

namespace ferry::detail {
namespace {

/// With fewer records or slots than this, waking other threads costs more than it saves.
constexpr std::uint64_t wide = 2048;
constexpr std::uint64_t grain = 256;

/// Goes through the records in order and appends their children: on many threads while there are
/// many to do, and otherwise a few at a time on one. Either way the result is the same.
class walker {
 public:
  walker(table& records, const root_type& first, bool may_share, bool has_bools)
      : table_(records), first_(first), may_share_(may_share),
        checks_bools_(has_bools && records.side.what != side::host),
        duplicates_(records, first.last_visits.load(std::memory_order_relaxed)) {
    // Overlapping arrays are walked once each, so an arena could otherwise ask for quadratic work.
    if (records.side.what != side::host) budget_ = std::min(budget_, 2 * records.side.arena.size() + wide);
  }

  void run() {
    expander alone(table_);
    row_queue queue(table_, std::ref(alone));
    offered_ += table_.size() - next_;
    while (next_ != table_.size()) {
      const std::uint64_t waiting = table_.size() - next_;
      const bool is_wide = table_.threads > 1 && waiting > wide;
      const wave range{next_, static_cast<std::uint32_t>(next_ + (is_wide ? waiting : std::min(waiting, grain)))};
      const bool is_all = range.last == table_.size();
      const std::uint64_t before = offered_ + alone.pending();
      const unsigned threads = is_wide ? table_.threads : 1;
      if (may_share_) duplicates_.drop(range, before, threads);
      if (checks_bools_) check_bools_in(range);
      if (is_wide || !expand_alone(range, queue)) expand_in_parallel(range);
      next_ = is_all && offered_ + alone.pending() == before ? table_.size() : range.last;
    }
    offered_ += alone.pending();
    table_.uniform_flow &= alone.uniform_flow();
    if (table_.size() <= wide) return;
    first_.last_records.store(table_.size(), std::memory_order_relaxed);
    first_.last_visits.store(offered_ - duplicates_.dropped(), std::memory_order_relaxed);
  }

 private:
  void spend(std::uint64_t work) {
    if (work <= budget_) {
      budget_ -= work;
    } else if (table_.side.what != side::host) {
      throw error(table_.path(next_), "the arena's arrays overlap too often to be checked in linear time",
                  "send fewer overlapping arrays of objects that hold links or bools");
    } else {
      throw error(table_.path(next_), "more than 4 billion pointers and containers",
                  "correct the count, or send the data in several arenas");
    }
  }

  /// Once a walk is large it will probably be as large as the last, and growing in steps is slow.
  FERRY_INLINE void extend(std::uint64_t more) {
    spend(more);
    const std::uint64_t size = table_.size() + more;
    if (size > wide && table_.size() <= wide) {
      table_.records.reserve(std::max<std::uint64_t>(size, first_.last_records.load(std::memory_order_relaxed)));
    }
    table_.records.resize(size);
  }

  /// Returns false, having done nothing, if there is enough to do for many threads.
  template <class Queue>
  FERRY_INLINE bool expand_alone(wave range, Queue& queue) {
    std::uint32_t parents[grain];
    std::size_t count = 0;
    std::uint64_t children = 0;
    select(table_, range, is_walked, [&](std::uint32_t i) FERRY_INLINE_LAMBDA {
      const std::uint64_t slots = slot_weights(table_)(i).cost;
      parents[count] = i;
      count += slots != 0 ? 1 : 0;
      children += slots;
    });
    if (children > wide && table_.threads > 1) return false;
    std::uint32_t child = table_.size();
    extend(children);
    for (const std::uint32_t i : std::span(parents, count)) {
      table_[i].link = child;
      queue.add(i, 0, table_[i].count, child);
      child += slot_weights(table_)(i).cost;
    }
    queue.flush();
    if (count != 0) table_.leaves = range.last;
    return true;
  }

  void expand_in_parallel(wave range) {
    const partition shares(table_.threads, range, records_where(table_, is_walked), slot_weights(table_));
    const std::uint32_t first_child = table_.size();
    extend(shares.total());
    table_.waves.push_back(range);

    std::atomic<std::uint64_t> pending = 0;
    std::atomic<bool> uniform_flow = true;
    shares.run(grain, [&](auto each) {
      expander mine(table_);
      row_queue queue(table_, std::ref(mine));
      each([&](const piece& work) FERRY_INLINE_LAMBDA {
        const std::uint32_t children = first_child + work.cost_before;
        if (work.first == 0) table_[work.record].link = children;
        queue.add(work.record, work.first, work.last, children);
      });
      queue.flush();
      pending += mine.pending();
      if (!mine.uniform_flow()) uniform_flow = false;
    });
    table_.uniform_flow &= uniform_flow;
    offered_ += pending;
  }

  /// Eight bytes of them count as one slot.
  void check_bools_in(wave range) {
    const geometry in = table_.side.geometry();
    const auto weigh = [&](std::uint32_t i) {
      const block& record = table_[i];
      return weight{record.count, record.type().bools.empty() ? 0 : 1 + record.count * record.type().size[in] / 8};
    };
    std::uint64_t cost = 0;
    select(table_, range, is_walked, [&](std::uint32_t i) { cost += weigh(i).cost; });
    spend(cost);
    if (cost == 0) return;
    partition(cost > 16 * wide ? table_.threads : 1, range, records_where(table_, is_walked), weigh)
        .run(16 * grain, [&](auto each) {
          each([&](const piece& work) {
            check_bools(table_, work.record, in, table_[work.record].address, work.first, work.last);
          });
        });
  }

  table& table_;
  const root_type& first_;
  bool may_share_;
  bool checks_bools_;
  duplicate_finder duplicates_;
  std::uint32_t next_ = 0;
  std::uint64_t offered_ = 0;  ///< Records that need a visit, and perhaps a few more.
  std::uint64_t budget_ = block::none - 1 - table_.size();
};

}  // namespace

void walk(table& records, std::span<const root> roots) {
  records.clear();
  records.roots = static_cast<std::uint32_t>(roots.size());
  records.records.resize(roots.size());
  const bool on_arena = records.side.what != side::host;
  bool may_share = on_arena || roots.size() > 1;
  bool has_bools = false;
  for (std::size_t i = 0; i != roots.size(); ++i) {
    const root& from = roots[i];
    const auto* const address = static_cast<const std::byte*>(from.address);
    block& record = records[i] = {address, from.count, 0, 0, 0, 0, block::none, 0, from.type->site->id,
                                  from.count != 0 ? state::placed : state::empty, block::flow};
    record.alignment_log = std::countr_zero(record.type().alignment[records.arena_geometry]);
    if (on_arena) record.offset = address - records.side.arena.data();
    if (from.read_only) record.flags = sends;
    records.uniform_flow &= !from.read_only;
    may_share |= from.type->borrows;
    has_bools |= from.type->has_bools;
  }

  if (roots.empty()) return;
  walker all(records, *roots.front().type, may_share, has_bools);
  const bool may_overlap = may_share && (on_arena || roots_may_overlap(roots));
  do {
    all.run();
  } while (may_overlap && !resolve_overlaps(records));
  if (!on_arena && !records.aliases.empty()) merge_inner_blocks(records);
  if (may_share && !records.uniform_flow) join_flows(records);
}

void check_bools(const table& records, std::uint32_t record, geometry in, const std::byte* elements,
                 std::uint64_t first, std::uint64_t last) {
  const layout& type = records[record].type();
  for (std::uint64_t i = first; i != last; ++i) {
    for (const run& bools : type.bools) {
      const std::byte* const start = elements + i * type.size[in] + bools.offset[in];
      if (std::any_of(start, start + bools.size, [](std::byte b) { return b > std::byte{1}; })) {
        throw error(records.path(record) + subscript(records[record].site(), i),
                    "holds a bool that is neither 0 nor 1", "look for a stray write");
      }
    }
  }
}

}  // namespace ferry::detail
