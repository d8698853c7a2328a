#include <ferry/base/parallel.h>
#include <ferry/cuda/capacities.h>
#include <ferry/format/header.h>
#include <ferry/walk/groups.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <atomic>

namespace ferry::detail {
namespace {

/// Read-back checks the bools of a whole capacity, and an alias may lie anywhere in its leader.
bool may_be_cut_short(const block& record) {
  return record.has(block::growable) && !record.has(block::contested) &&
         !record.has(block::region) && record.type().slots.empty() && record.type().bools.empty();
}

}  // namespace

std::uint64_t spare_end(const regions& parts, const std::byte* arena) {
  if (parts.spare == 0) return 0;
  const std::uint64_t wanted = load<spare_header>(arena + parts.spare).wanted;
  return parts.spare + std::clamp<std::uint64_t>(wanted, sizeof(spare_header), parts.spare_size);
}

capacities::capacities(const plan& from) : plan_(from) {
  const table& records = from.records();
  const regions& parts = from.regions();
  per_group<raw_vector<room>> by_group;  // Each is usually in order, which spares the sort.
  for (std::uint32_t i = records.roots; i != records.size(); ++i) {
    const block& record = records[i];
    if (record.state != state::placed || record.offset >= parts.download_end) continue;
    const std::uint64_t size = units_of(record) * record.type().size[records.arena_geometry];
    const byte_range bytes{record.offset, record.offset + size};
    if (may_be_cut_short(record)) {
      by_group[group_of(record)].push_back({bytes, i, static_cast<std::uint32_t>(record.gap)});
      has_counts_by_rule_ |= record.site().storage <= storage::unique;
    }
    if (record.offset < parts.upload_end) continue;
    if (record.has(sends)) {
      fillable_end_ = bytes.end;
    } else {
      outputs_.push_back({bytes.begin - record.gap, bytes.end});
    }
  }
  if (parts.spare != 0)
    by_group[group::in_and_out].push_back(
        {{parts.upload_end, parts.spare + parts.spare_size}, block::none, 0});
  for (const raw_vector<room>& next : by_group) rooms_.append(next);
  const auto start = [](const room& next) { return next.bytes.begin; };
  if (!std::ranges::is_sorted(rooms_, {}, start)) std::ranges::sort(rooms_, {}, start);
  outputs_ = joined(std::move(outputs_));
}

std::size_t capacities::fewest_in(const plan& from) {
  const table& records = from.brief_records();
  if (records.leaves.empty()) return 0;
  std::size_t count = 0;
  for (const sheet& part : records.sheets) {
    if (part.type->has_bools_in_leaves) continue;
    for (const group which : {group::input, group::in_and_out, group::output})
      count += part.sizes[which].roomy;
  }
  return count;
}

std::span<const capacities::room> capacities::rooms_in(byte_range within) const {
  const auto start = [](const room& next) { return next.bytes.begin; };
  return {std::ranges::lower_bound(rooms_, within.begin, {}, start),
          std::ranges::lower_bound(rooms_, within.end, {}, start)};
}

std::vector<filled_range> capacities::fixed(byte_range within) const {
  std::vector<filled_range> ranges;
  std::uint64_t next = within.begin;
  for (const room& skipped : rooms_in(within)) {
    if (next + skipped.padding < skipped.bytes.begin)
      ranges.push_back({{next, skipped.bytes.begin}});
    next = skipped.bytes.end;
  }
  if (next < within.end) ranges.push_back({{next, within.end}});
  return ranges;
}

std::optional<raw_vector<filled_range>> capacities::filled(byte_range within,
                                                           const side& arena) const {
  const table& records = plan_.records();
  const std::span<const room> rooms = rooms_in(within);
  raw_vector<filled_range> ranges;
  ranges.resize(rooms.size());
  std::atomic<bool> in_place = true;
  const auto read_sizes = [&](std::size_t first, std::size_t last) {
    reader sizes(records, arena);
    for (std::size_t i = first; i != last; ++i) {
      const auto [bytes, index, padding] = rooms[i];
      const std::uint64_t limit = std::min(bytes.end, within.end);
      if (index == block::none) {
        ranges[i] = {{bytes.begin, spare_end(plan_.regions(), arena.arena.data())}, limit};
        continue;
      }
      const origin from = records.origin_of(index);
      const layout& holder = records[from.parent].type();
      const std::byte* const element =
          sizes.address_of(from.parent) + from.element * holder.size[arena.geometry()];
      const extent now = sizes.read({element, &holder, from.element, from.parent}, *from.at);
      const block& then = records[index];
      if (now.address != sizes.address_of(index) || now.site != &then.site() ||
          now.count > then.capacity()) {
        in_place = false;
        return;
      }
      ranges[i] = {{bytes.begin, bytes.begin + now.count * then.type().size[arena.geometry()]},
                   limit};
    }
  };
  try {
    run_ranges(records.threads, rooms.size(), 4096, read_sizes);
  } catch (const error&) {
    return std::nullopt;  // Read-back reports it.
  }
  return in_place ? std::optional(std::move(ranges)) : std::nullopt;
}

}  // namespace ferry::detail
