#include <ferry/format/error.h>
#include <ferry/unpack/homes.h>
#include <ferry/walk/locate.h>

#include <algorithm>
#include <utility>

namespace ferry::detail {

homes::homes(const std::vector<mirror>& mirrored, const table& host, bool writes_all)
    : host_(host), leaders_(host), in_(mirrored.front().shape->arena_geometry) {
  mark_mobile(writes_all);
  std::vector<char> is_paired(host.size());
  for (const mirror& next : mirrored) pair_up(next, is_paired);
  const auto order = [](const home& next) { return std::pair(next.offset, next.host_record); };
  if (!std::ranges::is_sorted(homes_, {}, order)) std::ranges::sort(homes_, {}, order);
  widest_.resize(homes_.size());
  std::uint32_t widest = block::none;
  for (std::uint32_t i = 0; i != homes_.size(); ++i) {
    if (!is_mobile(homes_[i].host_record) &&
        (widest == block::none || end_of(homes_[i]) > end_of(homes_[widest]))) {
      widest = i;
    }
    widest_[i] = widest;
  }
}

void homes::mark_mobile(bool writes_all) {
  mobile_.resize(host_.size());
  for (std::uint32_t i = host_.roots; i != host_.size(); ++i) {
    const block& record = host_[i];
    if (record.state <= state::empty || record.has(block::region) || record.site().borrows())
      continue;
    const origin from = host_.origin_of(i);
    if (writes_all || is_written(host_[from.parent], *from.at) ||
        (record.has(block::embedded) && is_mobile(from.parent))) {
      mobile_[leaders_[i]] = 1;
    }
  }
}

/// The slots of a host object that `is_paired` marks follow a newer shape.
void homes::pair_up(const mirror& from, std::vector<char>& is_paired) {
  const table& mirrored = *from.shape;
  std::vector<std::uint32_t> partner(mirrored.size(), block::none);
  std::vector<std::uint32_t> queue;
  const auto pair = [&](std::uint32_t old, std::uint32_t now) {
    const block& then = mirrored[old];
    const block& record = host_[now];
    if (then.state <= state::empty || record.state <= state::empty ||
        then.site_id != record.site_id)
      return;
    if (record.site().storage != storage::gathered) {
      const std::uint64_t units = then.capacity() + (then.site().terminated ? 1 : 0);
      homes_.push_back({mirrored.offset_of(old),
                        std::min(units, memory_of(record, host_.side).count), &record.type(),
                        const_cast<std::byte*>(record.address), now});
    }
    old = mirrored.original(old);
    if (partner[old] != block::none) return;
    partner[old] = host_.original(now);
    if (!record.type().slots.empty() && is_paired[partner[old]] == 0) queue.push_back(old);
  };

  for (const std::uint32_t root : from.roots) pair(root, root);
  // NOLINTNEXTLINE(modernize-loop-convert): the queue grows.
  for (std::size_t next = 0; next != queue.size(); ++next) {
    const block& then = mirrored[queue[next]];
    const block& now = host_[partner[queue[next]]];
    const std::uint64_t children = std::min(then.count, now.count) * now.type().slots.size();
    for (std::uint32_t i = 0; i != children; ++i) pair(then.link + i, now.link + i);
  }
  for (const std::uint32_t old : queue) is_paired[partner[old]] = 1;
  for (std::uint32_t i = 0; i != mirrored.size(); ++i) {
    if (!mirrored[i].has(block::region)) continue;
    std::uint32_t member = mirrored[i].parent;
    while (mirrored[member].has(block::region)) member = mirrored[member].parent;
    if (partner[member] == block::none) continue;
    add_region(mirrored[i], mirrored[member].offset - mirrored[i].offset, partner[member]);
  }
}

/// A region has no slot to pair by. The host's memory around one of its members may still hold it.
void homes::add_region(const block& region, std::uint64_t member_offset, std::uint32_t partner) {
  const layout& type = region.type();
  const block& around = host_[leaders_[partner]];
  const std::uint64_t before = member_offset / type.size[in_] * type.size[host_geometry];
  const auto inside = static_cast<std::uint64_t>(host_[partner].address - around.address);
  if (inside < before || !locate(memory_of(around, host_.side), {&type, region.capacity()},
                                 host_geometry, inside - before)) {
    return;
  }
  homes_.push_back({region.offset, region.capacity(), &type,
                    const_cast<std::byte*>(host_[partner].address) - before, leaders_[partner]});
}

std::span<const home> homes::at(std::uint64_t offset) const {
  return std::ranges::equal_range(homes_, offset, {}, &home::offset);
}

std::byte* homes::find(const table& arena, std::uint32_t record) const {
  const std::uint64_t offset = arena[record].offset;
  const array_of wanted = memory_of(arena[record], arena.side);
  const auto inside = [&](const home& outer) -> std::byte* {
    if (is_mobile(outer.host_record)) return nullptr;
    const auto found = locate({outer.type, outer.capacity}, wanted, in_, offset - outer.offset);
    return found ? outer.address + (*found)[host_geometry] : nullptr;
  };
  const auto is_raw_array = [this](const home& candidate) {
    const site& how = host_[candidate.host_record].site();
    return how.storage == storage::raw && how.shape == shape::array;
  };

  const std::span<const home> exact = at(offset);
  const home* chosen = nullptr;
  for (const home& candidate : exact) {
    if (inside(candidate) == nullptr) continue;
    if (chosen == nullptr) chosen = &candidate;
    if (chosen->address != candidate.address && is_raw_array(*chosen) && is_raw_array(candidate)) {
      throw error(host_.path(candidate.host_record),
                  "it is the same array as " + host_.path(chosen->host_record) +
                      " in the arena, but not on the host",
                  "point both at one array");
    }
  }
  if (chosen != nullptr) return inside(*chosen);
  const std::size_t before = exact.data() + exact.size() - homes_.data();
  return before != 0 && widest_[before - 1] != block::none ? inside(homes_[widest_[before - 1]])
                                                           : nullptr;
}

}  // namespace ferry::detail
