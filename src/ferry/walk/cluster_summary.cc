#include <ferry/base/parallel.h>
#include <ferry/walk/cluster_summary.h>
#include <ferry/walk/locate.h>

#include <utility>
#include <vector>

namespace ferry::detail {
namespace {

/// Among equals, what the host's storage is tied to leads, and then what came first.
auto rank(const table& records, std::uint32_t record) {
  const storage how = records[record].site().storage;
  return std::pair(how < storage::shared || records[record].has(block::region) ? storage::raw : how,
                   ~record);
}

/// Of two blocks with the same memory, whether the first should lead.
bool is_better(const table& records, std::uint32_t next, std::uint32_t best) {
  const auto holds = [&](std::uint32_t outer, std::uint32_t inner) {
    return locate(memory_of(records[outer], records.side), memory_of(records[inner], records.side),
                  records.side.geometry(), 0)
        .has_value();
  };
  if (&records[next].type() != &records[best].type() && holds(next, best) != holds(best, next))
    return holds(next, best);
  return rank(records, next) > rank(records, best);
}

FERRY_INLINE cluster_summary summary_of(const table& records, const range& member,
                                        bool starts_first) {
  const block& record = records[member.record];
  const layout& type = record.type();
  const reach ends = reach_of(records, member);
  return {.of_all = ends,
          .leader = starts_first ? member.record : block::none,
          .of_leader = starts_first ? ends : reach(),
          .element_size = {type.size[records.side.geometry()], member.record},
          .alignment = {record.alignment(), member.record},
          .only_type = &type,
          .pointer_free = type.pointer_free,
          .flow = static_cast<std::uint8_t>(record.flags & block::flow)};
}

FERRY_INLINE void merge(const table& records, cluster_summary& into, const cluster_summary& next) {
  into.of_all = {std::max(into.of_all.end, next.of_all.end),
                 std::max(into.of_all.filled, next.of_all.filled)};
  if (next.leader != block::none &&
      (next.of_leader == into.of_leader ? is_better(records, next.leader, into.leader)
                                        : next.of_leader > into.of_leader)) {
    into.leader = next.leader;
    into.of_leader = next.of_leader;
  }
  into.element_size.offer(next.element_size);
  into.alignment.offer(next.alignment);
  if (into.only_type != next.only_type) into.only_type = nullptr;
  into.pointer_free &= next.pointer_free;
  into.flow |= next.flow;
}

}  // namespace

reach reach_of(const table& records, const range& member) {
  const block& record = records[member.record];
  const std::uintptr_t end = end_of(records, member);
  if (record.spare == 0) return {end, end};
  return {end, record.count == 0
                   ? 0
                   : member.begin + record.count * record.type().size[records.side.geometry()]};
}

cluster_summary summarise(const table& records, std::span<const range> members) {
  const auto add = [&](cluster_summary& into, const range& member) FERRY_INLINE_LAMBDA {
    merge(records, into, summary_of(records, member, member.begin == members[0].begin));
  };
  cluster_summary all = summary_of(records, members[0], true);
  if (members.size() < large_cluster) {
    for (const range& member : members.subspan(1)) add(all, member);
    return all;
  }
  std::vector<cluster_summary> each(parts_of(members));
  run_tasks(records.threads, each.size(), [&](std::size_t part) {
    cluster_summary mine = all;
    for_each_in_part(records, members, part,
                     [&](const range& member) FERRY_INLINE_LAMBDA { add(mine, member); });
    each[part] = mine;
  });
  for (const cluster_summary& next : each) merge(records, all, next);
  return all;
}

}  // namespace ferry::detail
