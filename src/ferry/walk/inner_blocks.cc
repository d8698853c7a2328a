#include <ferry/walk/inner_blocks.h>

#include <algorithm>
#include <compare>
#include <vector>

namespace ferry::detail {
namespace {

struct inner_block {
  const std::byte* identity;
  bool is_of_alias;
  std::uint32_t record;

  auto operator<=>(const inner_block&) const = default;
};

void collect(const table& records, std::uint32_t holder, bool is_alias,
             std::vector<inner_block>& out) {
  const block& outer = records[holder];
  for (std::uint64_t i = 0; i != outer.count * outer.type().slots.size(); ++i) {
    const auto index = static_cast<std::uint32_t>(outer.link + i);
    const block& child = records[index];
    if (child.state == state::nested) {
      collect(records, index, is_alias, out);
    } else if (child.state == state::placed && child.type().slots.empty() &&
               (child.has(block::embedded) || child.site().storage == storage::gathered)) {
      out.push_back({records.identity_of(child), is_alias, index});
    }
  }
}

}  // namespace

void merge_inner_blocks(table& records) {
  std::vector<inner_block> all;
  std::vector<bool> is_collected;
  for (const alias& next : records.aliases) {
    const std::size_t before = all.size();
    collect(records, next.record, true, all);
    if (all.size() == before) continue;
    is_collected.resize(records.size());
    if (!is_collected[next.leader]) collect(records, next.leader, false, all);
    is_collected[next.leader] = true;
  }
  std::ranges::sort(all);
  const inner_block* kept = all.data();
  for (const inner_block& next : all) {
    if (next.identity != kept->identity) kept = &next;
    if (next.record == kept->record) continue;
    records[next.record].state = state::duplicate;
    records[next.record].link = kept->record;
    records[next.record].flags |= block::contested;
    records[kept->record].flags |= block::contested;
  }
}

}  // namespace ferry::detail
