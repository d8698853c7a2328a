// A level of a list has one node, which is too few for a column. If the nodes' other slots lead no
// further, the walk follows their links alone for a while, and then reads the rest together. The
// records are the same as they would be level by level.

#include <ferry/base/copy.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/walker.h>

#include <bit>

namespace ferry::detail {
namespace {

constexpr std::uint32_t widest_level = 16;

/// The records of nodes that wait for a visit, in order.
struct chain_queue {
  std::uint32_t records[widest_level + column_length * most_leaf_slots];
  std::uint32_t next = 0;
  std::uint32_t end = 0;
};

/// Writes the records of a node's links, from `children` on, and queues those that are not null.
/// Returns false, with nothing queued, if one is at fault.
FERRY_INLINE bool write_links(table& records, const reader& links, const layout& type,
                              std::uint32_t index, std::uint32_t children, chain_queue& queue) {
  const std::byte* const node = records[index].address;
  const std::uint8_t flags = records[index].flags;
  std::uint32_t end = queue.end;
  prefetch_at(node, prefetch_distance);
  for (unsigned left = type.chain_slots; left != 0; left &= left - 1) {
    const std::uint32_t child = children + std::countr_zero(left);
    const slot& member = type.slots[child - children];
    block record =
        model_record(*member.site, records.arena_geometry, flow_below(flags, member, *member.site));
    if (!links.read_link(node + member.offset[links.geometry()], type, record.address))
      return false;
    record.parent = index;
    if (record.address != nullptr) {
      record.count = 1;
      record.state = state::placed;
      if (records.side.what != side::host)
        record.offset = record.address - records.side.arena.data();
      queue.records[end++] = child;
    }
    records[child] = record;
    records.uniform_flow &= record.has(block::flow);
  }
  queue.end = end;
  return true;
}

}  // namespace

/// The type of all the waiting records that may repeat, if they are nodes of one chain.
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

bool walker::follow_chain(expander& others) {
  const layout* const type = waiting_chain();
  if (type == nullptr) return false;
  const std::uint32_t slots = type->slots.size();
  if (!may_add(column_length * slots)) return true;
  if (column_length * slots > budget_) return false;

  chain_queue queue;
  select(table_, {next_, table_.size()}, is_walked, [&](std::uint32_t i) {
    if (&table_[i].type() == type) queue.records[queue.end++] = i;
  });
  const std::uint32_t first_new = queue.end;
  const std::uint32_t old_size = table_.size();
  extend(column_length * slots);
  const reader links(table_);
  rows nodes;
  nodes.type = type;
  std::uint32_t children = old_size;
  for (; queue.next != queue.end && nodes.size != column_length; ++queue.next) {
    const std::uint32_t index = queue.records[queue.next];
    const std::uint32_t before = queue.end;
    if (!write_links(table_, links, *type, index, children, queue)) break;
    if (mode_.drops_duplicates &&
        duplicates_.drop(index, offered_ + others.pending() + queue.end)) {
      queue.end = before;
      continue;
    }
    table_[index].link = nodes.children[nodes.size] = std::exchange(children, children + slots);
    nodes.frames[nodes.size++] = {table_[index].address, type, 0, index};
  }
  table_.records.resize(children);
  if (queue.next == 0) return false;

  spend(children - old_size, next_);
  offered_ += queue.end - first_new;
  mark_chain(*type, std::span(queue.records + first_new, queue.records + queue.end));
  if (nodes.size != 0) others(nodes, type->chain_slots);
  const wave done{next_, queue.next != queue.end ? queue.records[queue.next] : children};
  if (mode_.has_bools) check_bools_in(done);
  if (nodes.size != 0) table_.childless = done.last;
  next_ = done.last;
  return true;
}

void walker::mark_chain(const layout& type, std::span<const std::uint32_t> nodes) const {
  if (mode_.seen == nullptr || mode_.marks == marking::nodes) return;
  const std::uint64_t size = type.size[table_.side.geometry()];
  mode_.seen->mine().add_each(nodes.size(), [&](auto add) FERRY_INLINE_LAMBDA {
    for (const std::uint32_t i : nodes) add(table_[i].address, size);
  });
}

}  // namespace ferry::detail
