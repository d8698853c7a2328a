#pragma once

#include <ferry/cuda/picks.h>
#include <ferry/walk/sweep.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace ferry::detail {

/// Where picks lie in the host's copy of an arena, and the copying of their values.
class picked_arena {
 public:
  picked_arena(const plan& from, std::byte* arena) : table_(from.records()), arena_(arena) {}

  /// The elements of a pick, with the padding before their block so that neighbours join.
  byte_range elements(const pick& part) const {
    const block& record = table_[part.record];
    const std::uint64_t start = table_.offset_of(part.record);
    const std::uint64_t size = record.type().size[in_];
    const bool has_gap = part.first == 0 && record.state == state::placed;
    const std::uint64_t terminator = part.is_whole_array && record.site().terminated ? 1 : 0;
    return {start + part.first * size - (has_gap ? record.gap : 0),
            start + (part.last + terminator) * size};
  }

  /// Adds exactly the bytes of the picked members.
  void add_members(const pick& part, std::vector<byte_range>& out) const {
    const layout& type = table_[part.record].type();
    if (part.members.size() == type.size[host_geometry]) {
      out.push_back(elements(part));
      return;
    }
    const std::uint64_t start = table_.offset_of(part.record) + part.first * type.size[in_];
    for (const run& whole : type.runs) {
      const run bytes = clipped(whole, part);
      out.push_back({start + bytes.offset[in_], start + bytes.offset[in_] + bytes.size});
    }
    for (const slot& member : type.slots) {
      if (part.has(member))
        out.push_back({start + member.offset[in_], start + end_of(member, type)});
    }
  }

  /// The offset of the slot that leads to a record.
  std::uint64_t slot_of(std::uint32_t record) const {
    const origin from = table_.origin_of(record);
    return table_.offset_of(from.parent) + from.element * table_[from.parent].type().size[in_] +
           from.at->offset[in_];
  }

  /// Shares the copying of picks' values among threads.
  auto share(std::span<const pick> parts) const {
    std::uint64_t bytes = 0;
    for (const pick& part : parts) bytes += elements(part).size();
    return sweeper(table_.threads, parts.size(), bytes, [this, parts](std::uint32_t i) {
      return copy_weight(table_[parts[i].record].type(), parts[i].last - parts[i].first);
    });
  }

  /// Copies the values that travel one `way`. Going up, the others become zero.
  void copy(const pick& part, const piece& work, direction way) const {
    const layout& type = table_[part.record].type();
    const std::uint64_t first = part.first + work.first;
    std::byte* flat = arena_ + table_.offset_of(part.record) + first * type.size[in_];
    std::byte* host = part.host + first * type.size[host_geometry];
    const auto move = [way](std::byte* in_arena, std::byte* on_host, std::uint64_t size) {
      copy_bytes(way == sends ? in_arena : on_host, way == sends ? on_host : in_arena, size);
    };
    if (type.dense && part.members.size() == type.size[host_geometry]) {
      move(flat, host, (work.last - work.first) * type.size[in_]);
      return;
    }
    for (std::uint64_t i = work.first; i != work.last;
         ++i, flat += type.size[in_], host += type.size[host_geometry]) {
      for (const run& whole : type.runs) {
        const run bytes = clipped(whole, part);
        if ((bytes.travels & way) != 0) {
          move(flat + bytes.offset[in_], host + bytes.offset[host_geometry], bytes.size);
        } else if (way == sends) {
          std::fill_n(flat + bytes.offset[in_], bytes.size, std::byte{0});
        }
      }
    }
  }

 private:
  static run clipped(const run& whole, const pick& part) {
    if (!part.has(whole)) return {whole.offset, 0, whole.travels};
    const std::uint64_t start = whole.offset[host_geometry];
    const std::uint64_t skipped = std::max(start, part.members.begin) - start;
    return {whole.offset + measure{skipped, skipped},
            std::min(whole.size, part.members.end - start) - skipped, whole.travels};
  }

  /// A slot reaches to the next member.
  std::uint64_t end_of(const slot& member, const layout& type) const {
    std::uint64_t end = type.size[in_];
    const auto stop_at = [&](const auto& other) {
      if (other.offset[in_] > member.offset[in_]) end = std::min(end, other.offset[in_]);
    };
    std::ranges::for_each(type.runs, stop_at);
    std::ranges::for_each(type.slots, stop_at);
    return end;
  }

  const table& table_;
  std::byte* arena_;
  geometry in_ = table_.arena_geometry;
};

/// Whether a pick is all of an array whose length may change.
inline bool may_resize(const table& records, const pick& part) {
  return part.is_whole_array && is_plain_array(records[part.record]);
}

}  // namespace ferry::detail
