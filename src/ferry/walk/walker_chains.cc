// A level of a list has one node, which is too few for a column, let alone for threads. If the
// nodes' other slots lead no further, the walk follows their links alone for a while, and then
// reads the rest together. The records are the same as they would be level by level.

#include <ferry/base/copy.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/walker.h>

#include <algorithm>
#include <bit>

namespace ferry::detail {
namespace {

constexpr std::uint32_t widest_level = 16;
constexpr std::uint32_t longest_step = 1 << 14;

/// Writes the records of the links of one type's nodes.
class link_writer {
 public:
  link_writer(table& records, const layout& type) : table_(records), type_(type) {
    for (unsigned left = type.chain_slots; left != 0; left &= left - 1) {
      const std::uint32_t index = std::countr_zero(left);
      const slot& member = type.slots[index];
      links_[size_++] = {model_record(*member.site, records.arena_geometry,
                                      flow_below(block::flow, member, *member.site)),
                         member.offset[reader_.geometry()], index,
                         flow_below(0, member, *member.site)};
    }
  }

  /// The node's records start at `children`. It queues the links that are not null, and returns
  /// false if one is at fault.
  FERRY_INLINE bool operator()(std::uint32_t node, std::uint32_t children,
                               raw_vector<std::uint32_t>& queue) const {
    const std::byte* const address = table_[node].address;
    const std::uint8_t flags = table_[node].flags;
    prefetch_at(address, prefetch_distance);
    for (const link& next : std::span(links_.data(), size_)) {
      const std::byte* target = nullptr;
      if (!reader_.read_link(address + next.offset, type_, target)) return false;
      block& record = table_[children + next.index];
      prefetch_at<true>(reinterpret_cast<const std::byte*>(&record), prefetch_distance);
      record = next.model;
      record.parent = node;
      record.flags = (flags & next.model.flags) | next.given;
      table_.uniform_flow &= record.has(block::flow);
      if (target == nullptr) continue;
      record.address = target;
      record.count = 1;
      record.state = state::placed;
      if (table_.side.what != side::host) record.offset = target - table_.side.arena.data();
      queue.push_back(children + next.index);
    }
    return true;
  }

 private:
  struct link {
    block model;
    std::uint64_t offset;
    std::uint32_t index;
    std::uint8_t given;  ///< The flags that it has whatever its holder's are.
  };

  table& table_;
  const layout& type_;
  reader reader_{table_};
  std::size_t size_ = 0;
  std::array<link, most_leaf_slots> links_;
};

}  // namespace

/// The type of all the waiting records that may repeat, if they are a few nodes of one chain.
const layout* walker::waiting_chain() const {
  if (table_.size() - next_ > widest_level || pools_.is_open()) return nullptr;
  const layout* type = nullptr;
  for (const block& record : std::span(&table_[next_], table_.size() - next_)) {
    if (!record.walked() || !may_repeat(record.site(), table_.side)) continue;
    if (type == nullptr) type = &record.type();
    if (type != &record.type() || type->chain_slots == 0 || record.count != 1 ||
        record.state != state::placed || (type->is_node && leaves_seeds())) {
      return nullptr;
    }
  }
  return type != nullptr && !pools_.has_pools_of(*type) ? type : nullptr;
}

/// Returns false, having done nothing, unless a chain is waiting.
bool walker::follow_chain(expander& alone) {
  const layout* const type = waiting_chain();
  if (type == nullptr) return false;
  const std::uint32_t slots = type->slots.size();
  const std::uint32_t old_size = table_.size();
  const std::uint32_t most = std::clamp<std::uint32_t>(old_size / slots, 16, longest_step);
  const std::uint64_t room = std::uint64_t{most} * slots;
  if (room > budget_) return false;
  if (!may_add(room)) return true;

  raw_vector<std::uint32_t> queue = list_placed(
      table_, {next_, old_size}, [&](std::uint32_t i) { return &table_[i].type() == type; });
  const std::size_t first_new = queue.size();
  extend(room);
  const link_writer write_links(table_, *type);
  std::uint32_t children = old_size;
  std::size_t visited = 0;
  for (; visited != most && queue.size() - visited - 1 < widest_level; ++visited) {
    const std::uint32_t index = queue[visited];
    const std::size_t queued = queue.size();
    const bool is_sound = write_links(index, children, queue);
    if (is_sound &&
        !(mode_.drops_duplicates && duplicates_.drop(index, offered_ + alone.pending() + queued))) {
      table_[index].link = std::exchange(children, children + slots);
      continue;
    }
    queue.resize(queued);
    if (!is_sound) break;  // The next step will say what is wrong.
  }
  table_.records.resize(children);
  if (visited == 0) return false;

  spend(children - old_size, next_);
  offered_ += queue.size() - first_new;
  finish_chain(*type, queue, visited, first_new, alone);
  const wave done{next_, visited != queue.size() ? queue[visited] : children};
  if (mode_.has_bools) check_bools_in(done);
  if (children != old_size) table_.childless = done.last;
  next_ = done.last;
  return true;
}

/// Reads the other slots of the first `visited` nodes, and marks those from `first_new` on.
void walker::finish_chain(const layout& type, std::span<const std::uint32_t> nodes,
                          std::size_t visited, std::size_t first_new, expander& alone) {
  const auto finish = [&](expander& with, std::size_t first, std::size_t last) {
    row_queue queue(table_, [&](const rows& parents) { with(parents, type.chain_slots); });
    for (std::size_t i = first; i < std::min(last, visited); ++i) {
      if (table_[nodes[i]].walked()) queue.add(nodes[i], 0, 1, table_[nodes[i]].link);
    }
    queue.flush();
    first = std::clamp(first_new, first, last);
    with.mark(type, nodes.subspan(first, last - first));
  };
  if (!is_worth_threads(table_.threads, nodes.size(), false)) return finish(alone, 0, nodes.size());
  run_ranges(table_.threads, nodes.size(), 2 * column_length,
             [&](std::size_t first, std::size_t last) {
               expander mine = make_expander();
               finish(mine, first, last);
               take_results(mine);
             });
}

}  // namespace ferry::detail
