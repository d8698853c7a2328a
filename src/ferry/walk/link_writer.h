#pragma once

#include <ferry/base/copy.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/reader.h>

#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace ferry::detail {

/// Writes the records of the links of one type's nodes.
class link_writer {
 public:
  link_writer(table& records, const layout& type) : table_(records) {
    for (unsigned left = type.link_slots; left != 0; left &= left - 1) {
      const std::uint32_t index = std::countr_zero(left);
      const slot& member = type.slots[index];
      links_[size_++] = {model_record(*member.site, records.arena_geometry,
                                      flow_below(block::flow, member, *member.site)),
                         member.site->target, member.offset[records.side.geometry()], index,
                         flow_below(0, member, *member.site)};
    }
  }

  /// The node's records start at `children`. It queues the links that are not null, and returns
  /// false if one is at fault.
  FERRY_INLINE bool operator()(const reader& links, std::uint32_t node, std::uint32_t children,
                               raw_vector<std::uint32_t>& queue) const {
    const std::byte* const address = table_[node].address;
    const std::uint8_t flags = table_[node].flags;
    prefetch_at(address, prefetch_distance);
    for (const link& next : std::span(links_.data(), size_)) {
      const std::byte* target = nullptr;
      if (!links.read_link(address + next.offset, *next.target, target)) return false;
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
    const layout* target;
    std::uint64_t offset;
    std::uint32_t index;
    std::uint8_t given;  ///< The flags that it has whatever its holder's are.
  };

  table& table_;
  std::size_t size_ = 0;
  std::array<link, most_leaf_slots> links_;
};

}  // namespace ferry::detail
