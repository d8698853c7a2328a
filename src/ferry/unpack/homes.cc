#include <ferry/base/sort_by_start.h>
#include <ferry/format/error.h>
#include <ferry/unpack/homes.h>
#include <ferry/walk/locate.h>

#include <algorithm>
#include <bit>

namespace ferry::detail {

homes::homes(std::span<const mirror> mirrored, const table& host, bool writes_all)
    : host_(host),
      leaders_(host),
      in_(host.arena_geometry),
      may_overlap_(host.is_shared || mirrored.size() > 1) {
  if (host.size() == 0) return;
  mark_mobile(writes_all);
  std::vector<char> is_paired(host.size());
  homes_.reserve(host.size());
  for (const mirror& next : mirrored) pair_up(next, is_paired);
  if (!homes_.empty()) index();
}

void homes::index() {
  raw_vector<home> scratch;
  scratch.resize(homes_.size());
  sort_by_start<home>(homes_, scratch);
  for (home* first = homes_.begin(); first != homes_.end();) {
    home* const last = std::find_if(first, homes_.end(),
                                    [&](const home& next) { return next.begin != first->begin; });
    if (last - first > 1) std::ranges::sort(first, last, {}, &home::host_record);
    first = last;
  }
  widest_.resize(homes_.size());
  std::uint32_t widest = block::none;
  for (std::uint32_t i = 0; i != homes_.size(); ++i) {
    if (!is_mobile(homes_[i].host_record) &&
        (widest == block::none || end_of(homes_[i]) > end_of(homes_[widest]))) {
      widest = i;
    }
    widest_[i] = widest;
  }
  const std::uint64_t last = homes_[homes_.size() - 1].begin;
  step_bits_ = std::bit_width(last / homes_.size());
  firsts_.resize((last >> step_bits_) + 2);
  std::uint32_t next = 0;
  for (std::uint64_t step = 0; step != firsts_.size(); ++step) {
    while (next != homes_.size() && homes_[next].begin >> step_bits_ < step) ++next;
    firsts_[step] = next;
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

FERRY_INLINE void homes::add(const table& mirrored, std::uint32_t old, std::uint32_t now) {
  const block& record = host_[now];
  const site& how = record.site();
  if (how.storage != storage::unique && (how.storage == storage::gathered || is_mobile(now)))
    return;
  const std::uint64_t units = mirrored[old].capacity() + (how.terminated ? 1 : 0);
  homes_.push_back({mirrored.offset_of(old), std::min(units, memory_of(record, host_.side).count),
                    how.target, const_cast<std::byte*>(record.address), now});
}

/// The slots of a host object that `is_paired` marks follow a newer shape.
void homes::pair_up(const mirror& from, std::vector<char>& is_paired) {
  const table& mirrored = *from.shape;
  raw_vector<std::uint32_t> partner;
  partner.resize(mirrored.size());
  std::ranges::fill(partner, block::none);
  raw_vector<std::uint32_t> queue;
  queue.reserve(mirrored.size());
  const auto pair = [&](std::uint32_t old, std::uint32_t now) FERRY_INLINE_LAMBDA {
    const block& then = mirrored[old];
    const block& record = host_[now];
    if (then.state <= state::empty || record.state <= state::empty ||
        then.site_id != record.site_id)
      return;
    if (record.state == state::pooled) {
      if (then.state == state::pooled) return;  // The pools are paired.
      may_overlap_ = true;
    }
    add(mirrored, old, now);
    old = mirrored.original(old);
    if (partner[old] != block::none) return;
    partner[old] = host_.original(now);
    const bool has_children = !record.type().slots.empty() && !is_in_graph(mirrored, old) &&
                              !is_in_graph(host_, partner[old]);
    if (has_children && is_paired[partner[old]] == 0) queue.push_back(old);
  };

  for (const std::uint32_t root : from.roots) pair(root, root);
  // NOLINTNEXTLINE(modernize-loop-convert): the queue grows.
  for (std::size_t next = 0; next != queue.size(); ++next) {
    const block& then = mirrored[queue[next]];
    const block& now = host_[partner[queue[next]]];
    const std::uint64_t children = std::min(then.count, now.count) * now.type().slots.size();
    const std::uint32_t old_first = mirrored.first_child(queue[next]);
    const std::uint32_t first = host_.first_child(partner[queue[next]]);
    for (std::uint32_t i = 0; i != children; ++i) pair(old_first + i, first + i);
  }
  for (const std::uint32_t old : queue) is_paired[partner[old]] = 1;
  if (!mirrored.aliases.empty()) add_regions(mirrored, partner);
}

void homes::add_regions(const table& mirrored, std::span<const std::uint32_t> partner) {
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
  const std::uint64_t step = offset >> step_bits_;
  if (firsts_.empty() || step >= firsts_.size() - 1) return {homes_.end(), homes_.end()};
  return std::ranges::equal_range(homes_.begin() + firsts_[step],
                                  homes_.begin() + firsts_[step + 1], offset, {}, &home::begin);
}

std::byte* homes::find(const table& arena, std::uint32_t record) const {
  const std::uint64_t offset = arena[record].offset;
  const array_of wanted = memory_of(arena[record], arena.side);
  const auto inside = [&](const home& outer) -> std::byte* {
    if (is_mobile(outer.host_record)) return nullptr;
    if (outer.begin == offset && outer.type == wanted.type && outer.capacity >= wanted.count)
      return outer.address;
    const auto found = locate({outer.type, outer.capacity}, wanted, in_, offset - outer.begin);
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
