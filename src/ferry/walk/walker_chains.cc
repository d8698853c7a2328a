// A level of a list has one or two objects, which is too few for a column, let alone for threads.
// If their other slots lead no further, the walk follows their links alone for a while, and then
// reads the rest together. The records are in the same order as they would be level by level.

#include <ferry/walk/link_writer.h>
#include <ferry/walk/walker.h>

#include <algorithm>
#include <forward_list>

namespace ferry::detail {
namespace {

constexpr std::uint32_t widest_level = 16;
constexpr std::uint32_t most_slots_in_step = 1 << 15;

/// A writer for each type of a chain, made when it is first met.
class link_writers {
 public:
  link_writers(table& records, const pool_set& pools, bool leaves_seeds)
      : table_(records), pools_(pools), leaves_seeds_(leaves_seeds) {}

  /// Null if objects of this type must wait for their level.
  FERRY_INLINE const link_writer* of(const layout& type) {
    for (const auto& [known, writer] : all_) {
      if (known == &type) return &writer;
    }
    const auto may_be_pooled = [this](const slot& member) {
      return member.site->shape == shape::one && pools_.serves(*member.site);
    };
    if (!type.may_be_chained || (type.is_node && leaves_seeds_) ||
        std::ranges::any_of(type.slots, may_be_pooled))
      return nullptr;
    return &all_.emplace_front(&type, link_writer(table_, type)).second;
  }

 private:
  table& table_;
  const pool_set& pools_;
  bool leaves_seeds_;
  std::forward_list<std::pair<const layout*, link_writer>> all_;
};

}  // namespace

/// Whether the waiting records that lead on are a few single objects, and some are of a chain.
bool walker::is_chain_waiting() const {
  if (table_.size() - next_ > widest_level || pools_.is_open()) return false;
  bool has_chain = false;
  for (const block& record : std::span(&table_[next_], table_.size() - next_)) {
    if (!record.walked() || !leads_on(record.site(), table_.side)) continue;
    const layout& type = record.type();
    if (record.count != 1 || record.state != state::placed || !type.may_be_chained ||
        (type.is_node && leaves_seeds()))
      return false;
    has_chain |= type.is_in_chains;
  }
  return has_chain;
}

/// Returns false, having done nothing, unless a chain is waiting.
bool walker::follow_chain(expander& alone) {
  if (!is_chain_waiting()) return false;
  const std::uint32_t old_size = table_.size();
  const std::uint32_t room =
      std::clamp<std::uint32_t>(old_size, 4 * most_leaf_slots, most_slots_in_step);
  if (room > budget_) return false;
  if (!may_add(room)) return true;

  raw_vector<std::uint32_t> queue = list_placed(table_, {next_, old_size}, [this](std::uint32_t i) {
    return leads_on(table_[i].site(), table_.side);
  });
  const std::size_t first_new = queue.size();
  extend(room);
  const std::size_t visited = follow_links(queue, old_size, offered_ + alone.pending());
  if (visited == 0) return false;

  spend(table_.size() - old_size, next_);
  offered_ += queue.size() - first_new;
  finish_chain(queue, visited, first_new, alone);
  const wave done{next_, visited != queue.size() ? queue[visited] : table_.size()};
  if (mode_.has_bools) check_bools_in(done);
  if (table_.size() != old_size) table_.childless = done.last;
  next_ = done.last;
  return true;
}

/// Writes the links of queued objects, and queues their targets, while there are few. Their records
/// start at `children`, and the table is cut to end with them. Returns how many it has visited.
std::size_t walker::follow_links(raw_vector<std::uint32_t>& queue, std::uint32_t children,
                                 std::uint64_t offered) {
  const reader links(table_);
  link_writers writers(table_, pools_, leaves_seeds());
  const std::uint32_t end = table_.size() - most_leaf_slots;
  std::size_t visited = 0;
  for (; children <= end && queue.size() - visited - 1 < widest_level; ++visited) {
    const std::uint32_t index = queue[visited];
    const layout& type = table_[index].type();
    const std::size_t queued = queue.size();
    const link_writer* const write = writers.of(type);
    const bool is_written = write != nullptr && (*write)(links, index, children, queue);
    if (is_written && !(mode_.drops_duplicates && duplicates_.drop(index, offered + queued))) {
      if (!type.slots.empty())
        table_[index].link = std::exchange(children, children + type.slots.size());
      continue;
    }
    queue.resize(queued);
    if (!is_written) break;  // The next step will take it, or say what is wrong.
  }
  table_.records.resize(children);
  return visited;
}

/// Reads the other slots of the first `visited` objects, and marks those from `first_new` on.
void walker::finish_chain(std::span<const std::uint32_t> objects, std::size_t visited,
                          std::size_t first_new, expander& alone) {
  const auto finish = [&](expander& with, std::size_t first, std::size_t last) {
    row_queue queue(table_, [&](const rows& parents) { with(parents, parents.type->link_slots); });
    for (std::size_t i = first; i < std::min(last, visited); ++i) {
      const block& record = table_[objects[i]];
      if (record.walked() && record.link != 0) queue.add(objects[i], 0, 1, record.link);
    }
    queue.flush();
    first = std::clamp(first_new, first, last);
    with.mark(objects.subspan(first, last - first));
  };
  if (!is_worth_threads(table_.threads, objects.size(), false))
    return finish(alone, 0, objects.size());
  run_ranges(table_.threads, objects.size(), 2 * column_length,
             [&](std::size_t first, std::size_t last) {
               expander mine = make_expander();
               finish(mine, first, last);
               take_results(mine);
             });
}

}  // namespace ferry::detail
