#include <ferry/format/error.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/overlap.h>
#include <ferry/walk/partition.h>
#include <ferry/walk/reader.h>
#include <ferry/walk/visited.h>
#include <ferry/walk/walk.h>

#include <algorithm>
#include <atomic>
#include <bit>

namespace ferry::detail {
namespace {

/// With less work than this, in slots, waking other threads costs more than it saves.
constexpr std::uint64_t wide = 2048;
constexpr std::uint64_t grain = 256;
constexpr std::uint32_t lookahead = 12;

/// Writes the records of a block's slots. One thread uses one.
class expander {
 public:
  explicit expander(table& records) : table_(records), reader_(records) {}

  FERRY_INLINE void expand(std::uint32_t index, std::uint64_t first, std::uint64_t last,
                           std::uint32_t children) {
    const block& parent = table_[index];
    const layout& type = parent.type();
    const std::uint64_t size = type.size[reader_.geometry()];
    const std::uint8_t flags = parent.flags;
    if (on_arena_ && !type.bools.empty()) {
      check_bools(table_, index, reader_.geometry(), parent.address, first, last);
    }
    block* child = &table_[children + first * type.slots.size()];
    frame element{parent.address + first * size, &type, first, index};
    for (; element.index != last; ++element.index, element.element += size) {
      for (const slot& member : type.slots) *child++ = record(element, member, flags);
    }
  }

  /// How many of the records written have work of their own.
  std::uint64_t pending() const { return pending_; }
  bool uniform_flow() const { return common_flow_ == block::flow; }

 private:
  FERRY_INLINE block record(const frame& element, const slot& member, std::uint8_t parent_flags) {
    const extent found = reader_.read(element, member);
    const site& chosen = *found.site;
    const layout& type = *chosen.target;
    block result{found.address, found.count, 0, 0, 0, 0, element.record,
                 static_cast<std::uint32_t>(found.capacity - found.count), chosen.id,
                 found.null ? state::null : state::empty, flow_below(parent_flags, member, chosen)};
    if (found.growable) result.flags |= block::growable;
    if (found.capacity == 0) return result;

    common_flow_ &= result.flags;
    pending_ += !type.slots.empty() || (on_arena_ && !type.bools.empty()) ? 1 : 0;
    result.state = chosen.nested() ? state::nested : state::placed;
    result.alignment_log = std::countr_zero(std::max(found.alignment, type.alignment[table_.arena_geometry]));
    if (on_arena_) {
      result.offset = found.address - table_.side.arena.data();
      if (chosen.nested()) result.flags |= block::embedded;
    } else if (chosen.storage == storage::gathered) {
      result.address = gather(found);
    } else if (chosen.storage > storage::unique &&
               static_cast<std::uint64_t>(found.address - element.element) <
                   element.type->size[host_geometry]) {
      result.flags |= block::embedded;
    }
    return result;
  }

  /// The container's own address goes just before its elements, where `key_of` finds it.
  const std::byte* gather(const extent& found) {
    constexpr std::uint64_t word = sizeof(void*);
    const std::uint64_t bytes = word + align_up(found.count * found.site->target->size[host_geometry], word);
    if (bytes > unused_.size()) {
      slab_ = std::min<std::uint64_t>(2 * slab_, 1 << 20);
      unused_ = table_.allocate(std::max(bytes, slab_));
    }
    std::byte* const start = unused_.data();
    unused_ = unused_.subspan(bytes);
    store(start, found.address);
    found.site->host.gather(found.address, start + word);
    return start + word;
  }

  table& table_;
  reader reader_;
  bool on_arena_ = table_.side.what != side::host;
  std::uint64_t pending_ = 0;
  std::uint8_t common_flow_ = block::flow;
  std::span<std::byte> unused_;
  std::uint64_t slab_ = 256;
};

/// Goes through the records in order and appends their children: many at a time while there are
/// many to do, and otherwise one by one. Either way the result is the same.
class walker {
 public:
  walker(table& records, bool may_share, bool has_bools, std::uint64_t expected)
      : table_(records), may_share_(may_share), has_bools_(has_bools), expected_(expected) {
    // Overlapping arrays are walked once each, so an arena could otherwise ask for quadratic work.
    if (on_arena_) budget_ = std::min(budget_, 2 * records.side.arena.size() + wide);
  }

  void run() {
    while (next_ != table_.size()) {
      if (!run_narrow()) run_wide();
    }
  }

 private:
  /// An arena's bools are checked in the same pass.
  FERRY_INLINE bool has_work(const block& record) const {
    if (!record.walked()) return false;
    const layout& type = record.type();
    return !type.slots.empty() || (on_arena_ && !type.bools.empty());
  }

  FERRY_INLINE std::uint64_t children_of(const block& record) const {
    return record.walked() ? record.count * record.type().slots.size() : 0;
  }

  FERRY_INLINE const std::byte* key_of(const block& record) const {
    const bool is_gathered = !on_arena_ && record.site().storage == storage::gathered;
    return is_gathered ? load<const std::byte*>(record.address - sizeof(void*)) : record.address;
  }

  FERRY_INLINE std::uint32_t hash_of(std::uint32_t index) const {
    const block& record = table_[index];
    std::uint64_t key = reinterpret_cast<std::uintptr_t>(key_of(record)) + (record.count << 40);
    if (record.type().contextual) key += 31 * reinterpret_cast<std::uintptr_t>(holder_of(index));
    key = (key ^ key >> 29) * 0x9e37'79b9'7f4a'7c15;
    return (key ^ key >> 32) * 0x9e37'79b9'7f4a'7c15 >> 32;
  }

  /// The described object that the rules of a contextual block read.
  const std::byte* holder_of(std::uint32_t index) const {
    for (; index >= table_.roots && !table_[index].has(block::region); index = table_[index].parent) {
      const origin from = table_.origin_of(index);
      if (from.at->self == slot::outside) continue;
      const geometry in = table_.side.geometry();
      const block& parent = table_[from.parent];
      return parent.address + from.element * parent.type().size[in] + from.at->self[in];
    }
    return nullptr;
  }

  FERRY_INLINE bool is_shareable(const block& record) const {
    return record.state == state::placed && has_work(record);
  }

  /// Returns whether one of two equal records became a duplicate.
  template <bool Concurrent>
  FERRY_INLINE bool drop_duplicate(std::uint32_t index, std::uint32_t hash) {
    const block& mine = table_[index];
    const auto [kept, dropped] = visited_.insert<Concurrent>(hash, index, [&](std::uint32_t other) {
      const block& theirs = table_[other];
      return &theirs.type() == &mine.type() && key_of(theirs) == key_of(mine) &&
             theirs.count == mine.count && theirs.spare == mine.spare &&
             theirs.alignment_log == mine.alignment_log &&
             (!mine.type().contextual || holder_of(other) == holder_of(index));
    });
    if (kept == dropped) return false;
    table_[dropped].state = state::duplicate;
    table_[dropped].link = kept;
    return true;
  }

  /// Once a walk is large it will probably be as large as the last, and growing in steps is slow.
  FERRY_INLINE void extend(std::uint64_t more) {
    const std::uint64_t size = table_.size() + more;
    if (size > wide && table_.size() <= wide) table_.records.reserve(std::max(size, expected_));
    table_.records.resize(size);
  }

  void spend(std::uint64_t work) {
    if (work <= budget_) {
      budget_ -= work;
    } else if (on_arena_) {
      throw error(table_.path(next_), "the arena's arrays overlap too often to be checked in linear time",
                  "send fewer overlapping arrays of objects that hold links or bools");
    } else {
      throw error(table_.path(next_), "more than 4 billion pointers and containers",
                  "correct the count, or send the data in several arenas");
    }
  }

  std::uint64_t bool_work(const block& record) const {
    const bool is_checked = on_arena_ && record.walked() && !record.type().bools.empty();
    return is_checked ? record.count * record.type().size[table_.side.geometry()] / 8 : 0;
  }

  /// Returns false if it stopped at work for many threads.
  bool run_narrow() {
    expander one(table_);
    const std::uint64_t limit = table_.threads > 1 ? wide : block::none;
    for (; next_ != table_.size(); ++next_) {
      if (next_ + lookahead < table_.size()) __builtin_prefetch(table_[next_ + lookahead].address);
      if (!has_work(table_[next_])) continue;
      const std::uint64_t children = children_of(table_[next_]);
      if (table_.size() - next_ > limit || children > limit) break;
      if (may_share_ && table_[next_].state == state::placed) {
        visited_.reserve(1, 1);
        if (drop_duplicate<false>(next_, hash_of(next_))) {
          visited_.unreserve(1);
          continue;
        }
      }
      spend(children + bool_work(table_[next_]));
      const std::uint32_t first = table_[next_].link = table_.size();
      extend(children);
      table_.leaves = next_ + 1;
      const std::uint64_t pending_before = one.pending();
      one.expand(next_, 0, table_[next_].count, first);
      if (first == next_ + 1 && one.pending() == pending_before) next_ = table_.size() - 1;
    }
    table_.uniform_flow &= one.uniform_flow();
    return next_ == table_.size();
  }

  void drop_duplicates(wave range) {
    std::atomic<std::uint64_t> inserted = 0;
    const std::uint64_t most = range.last - range.first;
    visited_.reserve(most, table_.threads);
    run_ranges(table_.threads, range.last - range.first, grain, [&](std::size_t from, std::size_t to) {
      struct candidate {
        std::uint32_t index;
        std::uint32_t hash;
      };
      std::uint64_t added = 0;
      for (std::uint32_t i = range.first + from; i != range.first + to;) {
        std::array<candidate, 32> batch;
        std::size_t size = 0;
        for (; size != batch.size() && i != range.first + to; ++i) {
          if (!is_shareable(table_[i])) continue;
          batch[size] = {i, hash_of(i)};
          visited_.prefetch(batch[size++].hash);
        }
        for (const candidate& next : std::span(batch).first(size)) {
          added += drop_duplicate<true>(next.index, next.hash) ? 0 : 1;
        }
      }
      inserted += added;
    });
    visited_.unreserve(most - inserted);
  }

  void run_wide() {
    const wave range{next_, table_.size()};
    if (may_share_) drop_duplicates(range);
    if (on_arena_ && has_bools_) check_leaves(range);
    const auto weigh = [this](std::uint32_t i) { return weight{table_[i].count, children_of(table_[i])}; };
    partition_.measure(table_.threads, range, weigh);
    spend(partition_.total());
    extend(partition_.total());
    table_.waves.push_back(range);

    std::atomic<std::uint64_t> pending = 0;
    std::atomic<bool> uniform_flow = true;
    partition_.run(table_.threads, grain, weigh, [&](auto each) {
      expander share(table_);
      each([&](const piece& work) {
        if (work.record + lookahead < range.last) __builtin_prefetch(table_[work.record + lookahead].address);
        const std::uint32_t children = range.last + work.cost_before;
        if (work.first == 0) table_[work.record].link = children;
        share.expand(work.record, work.first, work.last, children);
      });
      pending += share.pending();
      if (!share.uniform_flow()) uniform_flow = false;
    });
    table_.uniform_flow &= uniform_flow;
    next_ = pending == 0 ? table_.size() : range.last;
  }

  /// Blocks that have bools and no slots.
  void check_leaves(wave range) {
    const auto weigh = [this](std::uint32_t i) {
      const block& record = table_[i];
      const bool is_leaf = has_work(record) && record.type().slots.empty();
      return weight{record.count, is_leaf ? bool_work(record) + 1 : 0};
    };
    partition_.measure(table_.threads, range, weigh);
    spend(partition_.total());
    partition_.run(table_.threads, 16 * grain, weigh, [&](auto each) {
      each([&](const piece& work) {
        check_bools(table_, work.record, table_.side.geometry(), table_[work.record].address,
                    work.first, work.last);
      });
    });
  }

  table& table_;
  bool may_share_;
  bool has_bools_;
  std::uint64_t expected_;
  bool on_arena_ = table_.side.what != side::host;
  std::uint32_t next_ = 0;
  std::uint64_t budget_ = block::none - 1 - table_.size();
  visited_set visited_;
  partition partition_;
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
  std::atomic<std::uint32_t>& last_size = roots.front().type->last_walk;
  walker all(records, may_share, has_bools, last_size.load(std::memory_order_relaxed));
  do {
    all.run();
  } while (may_share && !resolve_overlaps(records));
  if (records.size() > wide) last_size.store(records.size(), std::memory_order_relaxed);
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
