#include <ferry/base/parallel.h>
#include <ferry/walk/cluster.h>
#include <ferry/walk/cluster_summary.h>
#include <ferry/walk/locate.h>

#include <algorithm>
#include <bit>

namespace ferry::detail {
namespace {

/// The site of a region over plain arrays of different types.
const site& byte_site() {
  static const site& result = []() -> const site& {
    static const char identity = 0;
    layout_builder bytes({&identity, {1, 1}, {1, 1}}, form::bytes, "bytes");
    const site only{.target = &bytes.all_bytes().finish(), .shape = shape::array};
    return enrol({&only, 1});
  }();
  return result;
}

class cluster {
 public:
  cluster(table& records, std::span<const range> members) : table_(records), members_(members) {}

  void resolve(findings& out) {
    if (!all_.has_leader()) return add_region(out);
    const std::uint32_t leader = all_.leader;
    for_each_alias(table_[leader], out, [&](std::uint32_t record, findings& to) {
      if (record != leader) attach(record, leader, to);
    });
  }

 private:
  /// Calls `join(record, findings)` on each member. Threads can share them if all lie in `holder`
  /// itself, since that needs no change once the most aligned has joined it.
  template <class Join>
  void for_each_alias(block& holder, findings& out, Join join) {
    if (members_.size() < large_cluster) {
      for (const range& member : members_) join(member.record, out);
      return;
    }
    const std::uint32_t first = all_.alignment.record;
    join(first, out);
    holder.flags |= block::contested;
    const auto is_pointer = [](const slot& member) {
      return member.site->storage <= storage::unique;
    };
    const bool is_settled =
        std::ranges::all_of(holder.type().slots, is_pointer) &&
        (table_.side.what != side::host || holder.alignment() >= all_.alignment.amount);
    std::vector<findings> each(parts_of(members_));
    run_tasks(is_settled ? table_.threads : 1, each.size(), [&](std::size_t part) {
      findings mine;
      mine.aliases.reserve(cluster_part);
      for_each_in_part(table_, members_, part, [&](const range& member) FERRY_INLINE_LAMBDA {
        if (member.record != first) join(member.record, mine);
      });
      each[part] = std::move(mine);
    });
    out.aliases.reserve(out.aliases.size() + members_.size());
    for (const findings& next : each) {
      out.aliases.append(next.aliases);
      out.aliases_have_slots |= next.aliases_have_slots;
      out.rules_may_differ |= next.rules_may_differ;
    }
  }

  std::uintptr_t begin() const { return members_.front().begin; }
  array_of memory(std::uint32_t record) const { return memory_of(table_[record], table_.side); }

  [[noreturn]] static void refuse(std::uint32_t a, std::uint32_t b, const char* how) {
    throw bad_overlap(a, b, how);
  }

  /// Whether the elements in use leave no hole.
  bool is_filled_throughout() const {
    std::uintptr_t filled = begin();
    for (const range& member : members_) {
      if (table_[member.record].count != 0 && member.begin <= filled)
        filled = std::max(filled, reach_of(table_, member).filled);
    }
    return filled >= all_.of_all.filled;
  }

  std::uint64_t offset_in_cluster(std::uint32_t record) const {
    return reinterpret_cast<std::uintptr_t>(table_[record].address) - begin();
  }

  block make_region() const {
    const std::uint32_t model = all_.element_size.record;
    block result = table_[model];
    result.state = state::placed;
    result.parent = model;
    result.flags = block::region | all_.flow;
    std::uint64_t size = all_.element_size.amount;
    const std::uint64_t bytes = all_.of_all.end - begin();
    const std::uintptr_t used = std::max(all_.of_all.filled, begin()) - begin();
    const bool is_array =
        offset_in_cluster(model) % size == 0 && bytes % size == 0 && used % size == 0;
    const bool keeps_type =
        is_array && result.site().storage <= storage::unique &&
        (all_.pointer_free ? all_.only_type != nullptr : is_filled_throughout());
    if (!keeps_type) {
      if (!all_.pointer_free) {
        refuse(members_[0].record, members_[1].record, " in part, and they are not one array");
      }
      result.site_id = byte_site().id;
      size = 1;
    }
    result.address = reinterpret_cast<const std::byte*>(begin());
    result.offset = table_.side.what == side::host ? 0 : result.address - table_.side.arena.data();
    result.gap = 0;
    result.alignment_log = std::countr_zero(result.type().alignment[table_.arena_geometry]);
    const std::uint64_t capacity = bytes / size;
    result.count = std::max(used / size, capacity - std::min<std::uint64_t>(capacity, block::none));
    result.spare = capacity - result.count;
    return result;
  }

  void add_region(findings& out) {
    region added{make_region(), out.aliases.size(), 0};
    const std::uint32_t model = added.record.parent;
    if (added.record.type().pointer_free) {
      for_each_alias(added.record, out, [&](std::uint32_t record, findings& to) {
        check_is_array(record, model);
        join({record, block::none}, added.record, offset_in_cluster(record), model, to);
      });
    }
    added.last_alias = out.aliases.size();
    out.regions.push_back(added);
  }

  /// Whether a plain target lies in bytes that the leader does not send, such as a skipped member.
  /// Those of a pointer do not count, because they hold a host address.
  bool is_unsent(const block& record, const block& leader) const {
    const std::uint64_t size = leader.type().size[in_];
    const std::uint64_t first = (record.address - leader.address) % size;
    const std::uint64_t last = first + record.capacity() * record.type().size[in_];
    const auto touches = [&](measure offset, std::uint64_t bytes) {
      return first < offset[in_] + bytes && offset[in_] < last;
    };
    return table_.side.what == side::host && record.type().pointer_free && last <= size &&
           std::ranges::none_of(
               leader.type().runs,
               [&](const run& bytes) { return touches(bytes.offset, bytes.size); }) &&
           std::ranges::none_of(leader.type().slots, [&](const slot& member) {
             return member.site->storage <= storage::unique &&
                    touches(member.offset, sizeof(void*));
           });
  }

  void check_is_array(std::uint32_t index, std::uint32_t leader) const {
    if (table_[index].state == state::nested)
      refuse(index, leader, ", and a deque, list or map is not one array");
  }

  void attach(std::uint32_t index, std::uint32_t leader, findings& out) {
    const block& record = table_[index];
    if (record.state == state::nested && table_[leader].state == state::nested) return;
    check_is_array(index, leader);
    const auto found = locate(table_, leader, memory(index), record.address);
    if (!found) {
      if (is_unsent(record, table_[leader])) return;
      refuse(index, leader, ", which holds no object of its type there");
    }
    join({index, found->record}, table_[found->record], found->offset[table_.arena_geometry],
         leader, out);
  }

  /// Makes a record an alias at `offset` in `outer`. An error names `other` for that.
  void join(alias link, block& outer, std::uint64_t offset, std::uint32_t other, findings& out) {
    block& record = table_[link.record];
    record.state = state::alias;
    record.flags |= block::contested;
    if (!outer.has(block::contested)) outer.flags |= block::contested;
    out.aliases.push_back(link);
    out.aliases_have_slots |= !record.type().slots.empty();
    out.rules_may_differ |= record.type().contextual;
    if (table_.side.what != side::host) return;
    record.offset = offset;
    if (outer.state == state::placed && !align(outer, record))
      refuse(link.record, other, ", and both cannot be aligned as their types or rules ask");
  }

  /// Aligns the leader so that the alias is aligned too.
  static bool align(block& leader, const block& alias) {
    const std::uint64_t phase = -std::uint64_t{alias.offset} & (alias.alignment() - 1);
    if (alias.alignment_log <= leader.alignment_log) return leader.gap % alias.alignment() == phase;
    if (phase % leader.alignment() != leader.gap) return false;
    leader.alignment_log = alias.alignment_log;
    leader.gap = phase;
    return true;
  }

  table& table_;
  std::span<const range> members_;
  geometry in_ = table_.side.geometry();
  cluster_summary all_ = summarise(table_, members_);
};

}  // namespace

void resolve_cluster(table& records, std::span<const range> members, findings& out) {
  cluster(records, members).resolve(out);
}

}  // namespace ferry::detail
