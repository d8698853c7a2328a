#include <ferry/base/parallel.h>
#include <ferry/walk/check_nodes.h>
#include <ferry/walk/find_nodes.h>
#include <ferry/walk/node_reader.h>
#include <ferry/walk/node_set.h>
#include <ferry/walk/partition.h>

#include <algorithm>
#include <numeric>
#include <optional>

namespace ferry::detail {
namespace {

constexpr std::uint32_t narrow_step = 256;
constexpr std::uint32_t grain = 32;
constexpr std::uint32_t ahead = 32;

/// A list that is entered at both ends has levels this wide.
constexpr std::uint32_t widest_nearby = 2;

/// Keeps a wave's scratch memory in the cores' caches.
constexpr std::uint32_t most_slots_in_wave = 1 << 17;

/// Lists the targets that are not null, and numbers them from `next` on. It writes one entry too
/// many, which saves a branch that a tree would mispredict.
struct numberer {
  FERRY_INLINE void operator()(const std::byte* target) {
    const std::uint32_t exists = mask_if(target != nullptr);
    list[next] = target;
    *numbers++ = next & exists;
    next -= exists;
  }

  const std::byte** list;
  std::uint32_t* numbers;
  std::uint32_t next;
};

/// The number of a node that is null, among the first few or in the last three levels. For any
/// other it gives the next number.
FERRY_INLINE std::uint32_t number_nearby(std::span<const std::byte* const> known,
                                         const std::byte* target) {
  const auto size = static_cast<std::uint32_t>(known.size());
  if (target == nullptr) return 0;
#pragma GCC unroll 8
  for (std::uint32_t back = 1; back <= 3 * widest_nearby; ++back) {
    if (back < size && known[size - back] == target) return size - back;
  }
  for (std::uint32_t number = 1; number <= widest_nearby; ++number) {
    if (number < size && known[number] == target) return number;
  }
  return size;
}

/// Visits nodes in order and appends their targets: on many threads while there are many to do, and
/// otherwise on one. Either way the numbers are the same.
template <bool InArena>
class node_finder {
 public:
  node_finder(table& records, std::uint32_t expected, node_search search)
      : table_(records),
        graph_(*records.nodes),
        reader_(*graph_.type, records.side),
        expected_(expected),
        search_(search) {}

  bool run(footprint* seen) {
    std::uint32_t marked = graph_.rest().first;
    while (next_ != graph_.size()) {
      step();
      // A cycle makes a walk grow without end, so it looks for one each time that it doubles.
      if (seen == nullptr || graph_.size() - marked <= std::max(marked, narrow_step)) continue;
      if (!mark_nodes(table_, {marked, graph_.size()}, *seen)) return false;
      marked = graph_.size();
    }
    table_.is_shared |= known_ && known_->has_repeats();
    std::fill_n(graph_.addresses.end(), node_graph::lookahead, nullptr);
    return seen == nullptr || mark_nodes(table_, {marked, graph_.size()}, *seen);
  }

 private:
  std::size_t slots() const { return reader_.slots().size(); }

  void step() {
    const std::uint32_t waiting = graph_.size() - next_;
    if (search_ == node_search::nearby && waiting <= widest_nearby) return visit_nearby();
    if (search_ != node_search::nowhere && !known_) {
      known_.emplace(table_, expected_);
      search_ = node_search::everywhere;
    }
    if (is_worth_threads(table_.threads, waiting, !graph_.waves.empty()))
      return visit_in_parallel();
    known_ ? visit_alone_with_repeats() : visit_alone();
  }

  /// For visiting this many more nodes. A large graph will probably be as large as the last.
  void make_room(std::uint64_t visits) {
    const std::uint64_t nodes = graph_.size() + visits * slots() + node_graph::lookahead;
    const std::uint64_t targets = (next_ + visits) * slots();
    if (table_.nodes_begin + std::max(nodes, targets) >= block::none - 2 * most_slots_in_wave)
      throw_too_many_slots(table_, graph_.seeds[0]);
    const std::uint64_t guess =
        graph_.size() > narrow_step ? expected_ + std::min(expected_, most_slots_in_wave) : 0;
    graph_.addresses.reserve_sparingly(std::max(nodes, guess));
    graph_.targets.reserve_sparingly(std::max(targets, guess * slots()));
    graph_.targets.resize(targets);
  }

  /// Where a few more visits end, with room made for them.
  std::uint32_t end_of_narrow_step() {
    const std::uint32_t visits = std::clamp<std::uint32_t>(next_, 16, narrow_step);
    make_room(visits);
    return next_ + visits;
  }

  void visit_alone() {
    const std::uint32_t end = end_of_narrow_step();
    const node_reader<InArena> reader = reader_;
    numberer add{graph_.addresses.data(), &graph_.targets[next_ * slots()], graph_.size()};
    const auto visit = [&](const std::byte* target) FERRY_INLINE_LAMBDA { add(target); };
    std::uint32_t n = next_;
    if (graph_.size() - n >= ahead) {
      n = std::min(end, graph_.size());
      each_target({next_, n}, graph_.size(), visit);
    } else if (graph_.size() - n > 1) {
      for (; n != end && n != add.next; ++n) reader.each_target(add.list[n], visit);
    } else {
      // Along a chain, the next node need not wait for its way through memory. Chains that were
      // made in one go mostly ascend or descend.
      for (const std::byte* only = add.list[n]; n != end && add.next - n == 1; ++n) {
        prefetch_at(only, prefetch_distance);
        prefetch_at(only, -prefetch_distance);
        reader.each_target(only, [&](const std::byte* target) FERRY_INLINE_LAMBDA {
          if (target != nullptr) only = target;
          add(target);
        });
      }
    }
    next_ = n;
    graph_.addresses.resize(add.next);
  }

  /// A list's links that go back, or round, need no hash set.
  void visit_nearby() {
    const std::uint32_t end = end_of_narrow_step();
    const node_reader<InArena> reader = reader_;
    const std::byte** const addresses = graph_.addresses.data();
    std::uint32_t* numbers = &graph_.targets[next_ * slots()];
    std::uint32_t size = graph_.size();
    std::uint32_t n = next_;
    for (; n != end && size - n - 1 < widest_nearby; ++n) {
      prefetch_at(addresses[n], prefetch_distance);
      prefetch_at(addresses[n], -prefetch_distance);
      reader.each_target(addresses[n], [&](const std::byte* target) FERRY_INLINE_LAMBDA {
        const std::uint32_t number = *numbers++ = number_nearby({addresses, size}, target);
        if (number == size) {
          addresses[size++] = target;
        } else if (number != 0) {
          table_.is_shared = true;
        }
      });
    }
    next_ = n;
    graph_.addresses.resize(size);
  }

  /// In a narrow graph the next nodes are not known, but those made in one go lie evenly spaced.
  FERRY_INLINE void prefetch_by_stride(const std::byte* earlier, const std::byte* now) const {
    const auto* const later = reinterpret_cast<const std::byte*>(
        2 * reinterpret_cast<std::uintptr_t>(now) - reinterpret_cast<std::uintptr_t>(earlier));
    reader_.slots().prefetch(later);
    known_->prefetch(later);
  }

  /// A column at a time, so that the misses in the set overlap.
  void visit_alone_with_repeats() {
    const std::uint32_t end = end_of_narrow_step();
    known_->reserve((end - next_) * slots());
    const std::byte** const addresses = graph_.addresses.data();
    std::uint32_t* numbers = &graph_.targets[next_ * slots()];
    std::uint32_t size = graph_.size();
    std::uint32_t n = next_;
    while (n != end && n != size) {
      const std::byte* found[column_length + most_leaf_slots];
      std::size_t count = 0;
      for (; n != end && n != size && count < column_length; ++n) {
        if (n + ahead < size || n <= ahead) {
          reader_.slots().prefetch(addresses[std::min(n + ahead, size - 1)]);
        } else {
          prefetch_by_stride(addresses[n - ahead], addresses[n]);
        }
        reader_.each_target(addresses[n], [&](const std::byte* target) FERRY_INLINE_LAMBDA {
          known_->prefetch(found[count++] = target);
        });
      }
      for (const std::byte* const target : std::span(found, count)) {
        const std::uint32_t number = *numbers++ = known_->number_of(target, size);
        if (number == size) addresses[size++] = target;
      }
    }
    next_ = n;
    graph_.addresses.resize(size);
  }

  /// Each task lists and numbers its own targets, and then learns where its numbers start.
  void visit_in_parallel() {
    const std::uint32_t count =
        std::min<std::uint32_t>(graph_.size() - next_, most_slots_in_wave / slots());
    make_room(count);
    graph_.waves.push_back({next_, next_ + count});
    starts_.assign(tasks_for(count / grain, table_.threads) + 1, 0);
    const std::span numbers(&graph_.targets[next_ * slots()], count * slots());
    listed_.reserve(numbers.size() + 1);
    if (known_) enter_targets(numbers.size());
    each_task([&](std::size_t task, wave part, wave its_slots) {
      numberer add{&listed_[its_slots.first], &numbers[its_slots.first], 1};
      if (known_) {
        for (std::uint32_t i = its_slots.first; i != its_slots.last; ++i)
          add(known_->new_target(i));
      } else {
        each_target(part, part.last,
                    [&](const std::byte* target) FERRY_INLINE_LAMBDA { add(target); });
      }
      starts_[task + 1] = add.next - 1;
    });
    starts_[0] = graph_.size();
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    graph_.addresses.resize(starts_.back());
    each_task([&](std::size_t task, wave, wave its_slots) {
      const std::uint32_t start = starts_[task];
      std::copy_n(&listed_[its_slots.first + 1], starts_[task + 1] - start,
                  &graph_.addresses[start]);
      for (std::uint32_t& number :
           numbers.subspan(its_slots.first, its_slots.last - its_slots.first))
        number += choose(number != 0, start - 1, 0);
    });
    if (known_)
      each_task([&](std::size_t, wave, wave its_slots) { known_->finish(its_slots, numbers); });
    next_ += count;
  }

  void enter_targets(std::size_t count) {
    const std::span targets = known_->start(count);
    each_task([&](std::size_t, wave part, wave its_slots) {
      const std::byte** next = &targets[its_slots.first];
      each_target(part, part.last,
                  [&](const std::byte* target) FERRY_INLINE_LAMBDA { *next++ = target; });
      known_->enter(its_slots);
    });
  }

  /// Calls `visit(task, nodes, their slots in the wave)` on each share of the last wave.
  template <class Visit>
  void each_task(Visit visit) const {
    const wave all = graph_.waves.back();
    const std::uint32_t tasks = starts_.size() - 1;
    const std::uint32_t each = slots();
    run_tasks(table_.threads, tasks, [&](std::size_t task) {
      const std::uint32_t first = (all.last - all.first) * task / tasks;
      const std::uint32_t last = (all.last - all.first) * (task + 1) / tasks;
      visit(task, wave{all.first + first, all.first + last}, wave{first * each, last * each});
    });
  }

  /// It prefetches the nodes below `known`.
  template <class Visit>
  FERRY_INLINE void each_target(wave part, std::uint32_t known, Visit visit) const {
    const node_reader<InArena> reader = reader_;
    const std::byte* const* const addresses = graph_.addresses.data();
    for (std::uint32_t n = part.first; n != std::min(part.first + ahead, part.last); ++n)
      reader.slots().prefetch(addresses[n]);
    for (std::uint32_t n = part.first; n != part.last; ++n) {
      reader.slots().prefetch(addresses[std::min(n + ahead, known - 1)]);
      reader.each_target(addresses[n], visit);
    }
  }

  table& table_;
  node_graph& graph_;
  node_reader<InArena> reader_;
  std::uint32_t expected_;
  node_search search_;
  std::uint32_t next_ = 1;
  std::vector<std::uint32_t> starts_;  ///< The first new number of each task.
  raw_vector<const std::byte*> listed_;
  std::optional<node_set> known_;  ///< Only once it searches everywhere.
};

}  // namespace

bool find_nodes(table& records, const root_type& first, node_search search, footprint* seen) {
  const std::uint32_t expected = first.last_nodes.load(std::memory_order_relaxed);
  const bool is_done = records.side.what == side::host
                           ? node_finder<false>(records, expected, search).run(seen)
                           : node_finder<true>(records, expected, search).run(seen);
  if (is_done && records.nodes->size() > narrow_step)
    first.last_nodes.store(records.nodes->size(), std::memory_order_relaxed);
  return is_done;
}

}  // namespace ferry::detail
