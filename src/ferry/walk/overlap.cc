#include <ferry/base/parallel.h>
#include <ferry/base/sample_sort.h>
#include <ferry/format/error.h>
#include <ferry/walk/locate.h>
#include <ferry/walk/overlap.h>
#include <ferry/walk/ranges.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace ferry::detail {
namespace {

/// The site of a region over plain arrays of different types.
const site& byte_site() {
  static const site& result = []() -> const site& {
    static const char identity = 0;
    const layout& bytes =
        layout_builder({&identity, {1, 1}, {1, 1}}, form::bytes, "bytes").all_bytes().finish();
    const site only{.target = &bytes, .shape = shape::array};
    return enrol({&only, 1});
  }();
  return result;
}

/// A new region, and those of its finder's aliases that lie in it. If it has slots it must be
/// walked before it can have any.
struct region {
  block record;
  std::size_t first_alias;
  std::size_t last_alias;
  std::uint32_t index = 0;  ///< In the table, once it is there.
};

struct findings {
  raw_vector<alias> aliases;
  std::vector<region> regions;
  bool aliases_have_slots = false;
  bool rules_may_differ = false;
};

/// Resolves one cluster. It changes only the records of its members and of what lies inside them.
class cluster {
 public:
  cluster(table& records, std::span<const range> members) : table_(records), members_(members) {
    for (const range& member : members) {
      end_ = std::max(end_, end_of(records, member));
      filled_end_ = std::max(filled_end_, filled_end_of(member));
    }
  }

  void resolve(findings& out) {
    const std::uint32_t leader = choose_leader();
    if (leader == block::none) return add_region(out);
    for (const range& member : members_) {
      if (member.record != leader) attach(member.record, leader, out);
    }
  }

 private:
  std::uintptr_t begin() const { return members_.front().begin; }
  array_of memory(std::uint32_t record) const { return memory_of(table_[record], table_.side); }
  std::uint64_t size_of(std::uint32_t record) const { return table_[record].type().size[in_]; }

  /// Where the elements in use end. Those of a mere capacity are not read.
  std::uintptr_t filled_end_of(const range& member) const {
    const block& record = table_[member.record];
    if (record.spare == 0) return end_of(table_, member);
    return record.count == 0 ? 0 : member.begin + record.count * size_of(member.record);
  }

  /// Among equals, what the host's storage is tied to leads, and then what came first.
  auto rank(std::uint32_t record) const {
    const storage how = table_[record].site().storage;
    return std::pair(
        how < storage::shared || table_[record].has(block::region) ? storage::raw : how, ~record);
  }

  std::uint32_t choose_leader() const {
    std::uint32_t best = block::none;
    for (const range& member : members_) {
      if (member.begin != begin()) break;
      if (end_of(table_, member) != end_ || filled_end_of(member) != filled_end_) continue;
      const std::uint32_t next = member.record;
      if (best != block::none) {
        const bool holds_best = locate(memory(next), memory(best), in_, 0).has_value();
        const bool is_held = locate(memory(best), memory(next), in_, 0).has_value();
        if (holds_best == is_held ? rank(next) < rank(best) : is_held) continue;
      }
      best = next;
    }
    return best;
  }

  [[noreturn]] void refuse(std::uint32_t a, std::uint32_t b, const char* how) const {
    throw error(table_.path(std::max(a, b)), "it overlaps " + table_.path(std::min(a, b)) + how,
                "point it at a whole object or member of its own type, or correct its count");
  }

  block make_region() const {
    const auto widest = [this](const range& m) { return std::pair(size_of(m.record), ~m.record); };
    const range model = std::ranges::max(members_, {}, widest);
    block result = table_[model.record];
    result.state = state::placed;
    result.parent = model.record;
    result.flags = block::region;
    bool pointer_free = true;
    bool one_type = true;
    std::uintptr_t filled = begin();
    for (const range& member : members_) {
      const block& record = table_[member.record];
      pointer_free &= record.type().pointer_free;
      one_type &= &record.type() == &result.type();
      result.flags |= record.flags & block::flow;
      if (record.count != 0 && member.begin <= filled)
        filled = std::max(filled, filled_end_of(member));
    }
    std::uint64_t size = size_of(model.record);
    const std::uintptr_t used = std::max(filled_end_, begin()) - begin();
    const bool is_array =
        (model.begin - begin()) % size == 0 && (end_ - begin()) % size == 0 && used % size == 0;
    const bool keeps_type = is_array && result.site().storage <= storage::unique &&
                            (pointer_free ? one_type : filled >= filled_end_);
    if (!keeps_type) {
      if (!pointer_free) {
        refuse(members_[0].record, members_[1].record, " in part, and they are not one array");
      }
      result.site_id = byte_site().id;
      size = 1;
    }
    result.address = reinterpret_cast<const std::byte*>(begin());
    result.offset = table_.side.what == side::host ? 0 : result.address - table_.side.arena.data();
    result.gap = 0;
    result.alignment_log = std::countr_zero(result.type().alignment[table_.arena_geometry]);
    const std::uint64_t capacity = (end_ - begin()) / size;
    result.count = std::max(used / size, capacity - std::min<std::uint64_t>(capacity, block::none));
    result.spare = capacity - result.count;
    return result;
  }

  void add_region(findings& out) {
    region added{make_region(), out.aliases.size(), 0};
    for (const range& member : added.record.type().pointer_free ? members_ : members_.first(0)) {
      check_is_array(member.record, added.record.parent);
      join({member.record, block::none}, added.record, member.begin - begin(), added.record.parent,
           out);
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
    outer.flags |= block::contested;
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
  std::uintptr_t end_ = 0;
  std::uintptr_t filled_end_ = 0;
};

/// An object with several holders has been walked under each. All must find the same in its slots.
void check_rules_agree(const table& records) {
  std::unordered_map<const std::byte*, std::uint32_t> first_child;
  for (std::uint32_t i = records.roots; i != records.size(); ++i) {
    const block& child = records[i];
    if (child.has(block::region) || !records[child.parent].type().contextual) continue;
    const origin from = records.origin_of(i);
    if (from.at->site->nested()) continue;
    const std::uint32_t other = first_child.try_emplace(records.slot_address(i), i).first->second;
    if (records[other].count != child.count || records[other].spare != child.spare ||
        records[other].type().identity != child.type().identity) {
      throw error(records.path(i),
                  "its rule gives " + std::to_string(child.count) + " elements here, and " +
                      std::to_string(records[other].count) + " as " + records.path(other),
                  "give each holder its own copy, or make their rules agree");
    }
  }
}

/// Numbers the regions, in an order that does not depend on addresses. Returns false if one has yet
/// to be walked.
bool number_regions(table& records, std::span<findings> by_task) {
  struct by_model {
    std::uintptr_t begin;
    region* of;
  };
  raw_vector<by_model> all;
  bool is_complete = true;
  for (findings& finder : by_task) {
    for (region& next : finder.regions) {
      all.push_back({next.record.parent, &next});
      is_complete &= next.first_alias != next.last_alias;
    }
  }
  raw_vector<by_model> scratch;
  scratch.resize(all.size());
  sort_by_start<by_model>(all, scratch);
  for (std::uint32_t index = records.size(); const by_model& next : all) next.of->index = index++;
  records.records.resize(records.size() + all.size());
  return is_complete;
}

/// Moves regions and aliases to the table.
void keep(table& records, std::span<findings> by_task) {
  std::vector<std::size_t> starts(by_task.size() + 1);
  for (std::size_t t = 0; t != by_task.size(); ++t)
    starts[t + 1] = starts[t] + by_task[t].aliases.size();
  records.aliases.resize(0);
  records.aliases.resize(starts.back());
  run_tasks(starts.back() > 8192 ? records.threads : 1, by_task.size(), [&](std::size_t t) {
    const findings found = std::move(by_task[t]);
    for (const region& next : found.regions) {
      records[next.index] = next.record;
      for (std::size_t i = next.first_alias; i != next.last_alias; ++i)
        found.aliases[i].leader = next.index;
    }
    std::ranges::copy(found.aliases, records.aliases.begin() + starts[t]);
  });
}

}  // namespace

bool resolve_overlaps(table& records) {
  std::vector<findings> by_task;
  std::once_flag sized;
  find_clusters(records, [&](std::size_t task, std::span<const range> members) {
    std::call_once(
        sized, [&] { by_task.resize(std::min<std::size_t>(records.size(), most_buckets)); });
    cluster(records, members).resolve(by_task[task]);
  });

  if (std::ranges::any_of(by_task, &findings::rules_may_differ)) check_rules_agree(records);
  records.aliases_have_slots = std::ranges::any_of(by_task, &findings::aliases_have_slots);
  const bool is_complete = number_regions(records, by_task);
  keep(records, by_task);
  return is_complete;
}

}  // namespace ferry::detail
