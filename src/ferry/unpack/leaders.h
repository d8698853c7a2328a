#pragma once

#include <ferry/base/branchless.h>
#include <ferry/walk/table.h>

#include <cstdint>
#include <vector>

namespace ferry::detail {

/// For each record of a table, the one whose block holds its memory.
class leaders {
 public:
  explicit leaders(const table& records) : table_(records) {
    if (!records.aliases.empty()) of_alias_.resize(records.size());
    for (const alias& next : records.aliases) of_alias_[next.record] = next.leader;
  }

  std::uint32_t operator[](std::uint32_t record) const {
    if (table_[record].state == state::pooled) record = table_[record].link;
    record = table_.original(record);
    return table_[record].state == state::alias ? of_alias_[record] : record;
  }

  bool leads(std::uint32_t record) const {
    const state is = table_[record].state;
    return is != state::duplicate && is != state::pooled && is != state::alias;
  }

  /// Whether a record's block is the whole of its leader's.
  bool is_whole(std::uint32_t record) const {
    const block& part = table_[record];
    if (part.state == state::placed) return true;
    const block& leader = table_[(*this)[record]];
    return part.address == leader.address && part.count == leader.count &&
           part.spare == leader.spare && part.type().identity == leader.type().identity &&
           leader.state == state::placed;
  }

 private:
  const table& table_;
  std::vector<std::uint32_t> of_alias_;
};

/// Whether a record's slot leads to something.
inline constexpr auto has_target = [](const block& record) {
  return both(record.state > state::empty, !record.has(block::region));
};

/// Whether a record is a node whose slots are in its table's graph.
inline bool is_in_graph(const table& records, std::uint32_t index) {
  return records.nodes && records[index].state == state::placed &&
         records.has_brief_slots(records[index]);
}

/// Whether read-back writes this slot of an object that the host already has.
inline bool is_written(const block& parent, const slot& member) {
  return parent.comes_back() && (member.travels & member.site->travels & returns) != 0 &&
         !member.frozen;
}

}  // namespace ferry::detail
