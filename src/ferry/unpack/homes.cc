#include <ferry/base/flag.h>
#include <ferry/base/sample_sort.h>
#include <ferry/base/threaded_bytes.h>
#include <ferry/format/error.h>
#include <ferry/unpack/homes.h>
#include <ferry/walk/locate.h>
#include <ferry/walk/select.h>

#include <algorithm>
#include <bit>

namespace ferry::detail {
namespace {

constexpr std::size_t grain = 4096;

/// Whether the same slots have the same records in both, as when the host has not changed since.
bool are_alike(const mirror& from, const table& host) {
  const table& then = *from.shape;
  if (then.size() != host.size() || from.roots.size() != host.roots || !then.aliases.empty())
    return false;
  std::atomic<bool> differ = false;
  run_ranges(host.threads, host.size(), grain, [&](std::size_t first, std::size_t last) {
    const auto is_alike = [](const block& a, const block& b) {
      return a.state == b.state && a.site_id == b.site_id && a.count == b.count && a.link == b.link;
    };
    if (!std::equal(&then[first], &then[last], &host[first], is_alike)) raise_flag(differ);
  });
  return !differ;
}

}  // namespace

homes::homes(std::span<const mirror> mirrored, const table& host, bool writes_all)
    : host_(host),
      leaders_(host),
      in_(host.arena_geometry),
      may_overlap_(host.is_shared || mirrored.size() > 1) {
  if (host.size() == 0) return;
  mark_mobile(writes_all);
  if (mirrored.size() == 1 && are_alike(mirrored[0], host)) {
    const auto has_home = [](const block& record) {
      return both(has_target(record), record.state != state::pooled);
    };
    homes_ = list_from<home>(host, {0, host.size()}, has_home, [&](std::uint32_t i, auto& found) {
      add(*mirrored[0].shape, i, i, found);
    });
  } else {
    std::vector<char> is_paired(host.size());
    homes_.reserve(host.size());
    for (const mirror& next : mirrored) pair_up(next, is_paired);
  }
  if (!homes_.empty()) index();
}

void homes::index() {
  sort_on_threads(homes_, host_.threads, [](std::span<home> part) {
    for (auto first = part.begin(); first != part.end();) {
      const auto last = std::find_if(first, part.end(),
                                     [&](const home& next) { return next.begin != first->begin; });
      if (last - first > 1) std::ranges::sort(first, last, {}, &home::host_record);
      first = last;
    }
  });
  const std::uint64_t highest = homes_[homes_.size() - 1].begin;
  step_bits_ = std::bit_width(highest / homes_.size());
  firsts_.resize((highest >> step_bits_) + 2);
  firsts_[firsts_.size() - 1] = homes_.size();
  run_ranges(host_.threads, homes_.size(), grain, [this](std::size_t first, std::size_t last) {
    std::uint64_t step = first == 0 ? 0 : (homes_[first - 1].begin >> step_bits_) + 1;
    for (; first != last; ++first) {
      for (; step <= homes_[first].begin >> step_bits_; ++step) firsts_[step] = first;
    }
  });
}

/// Of the fixed homes up to this one, the one that ends last.
std::uint32_t homes::widest_up_to(std::size_t last) const {
  std::call_once(widened_, [this] {
    widest_.resize(homes_.size());
    std::uint32_t widest = block::none;
    for (std::uint32_t i = 0; i != homes_.size(); ++i) {
      if (!is_mobile(homes_[i].host_record) &&
          (widest == block::none || end_of(homes_[i]) > end_of(homes_[widest]))) {
        widest = i;
      }
      widest_[i] = widest;
    }
  });
  return widest_[last];
}

void homes::mark_mobile(bool writes_all) {
  mobile_.resize(host_.size());
  zero_on_threads(std::as_writable_bytes(std::span(mobile_)), host_.threads);
  const auto mark = [this](std::uint32_t i) {
    std::atomic_ref(mobile_[leaders_[i]]).store(true, std::memory_order_relaxed);
  };
  const auto unwritten = list_from<std::uint32_t>(
      host_, {host_.roots, host_.size()}, has_target, [&](std::uint32_t i, auto& found) {
        if (host_[i].site().borrows()) return;
        const origin from = host_.origin_of(i);
        if (writes_all || is_written(host_[from.parent], *from.at)) {
          mark(i);
        } else if (host_[i].has(block::embedded)) {
          found.push_back(i);
        }
      });
  for (const std::uint32_t i : unwritten) {
    if (is_mobile(host_[i].parent)) mark(i);
  }
}

FERRY_INLINE void homes::add(const table& mirrored, std::uint32_t old, std::uint32_t now,
                             raw_vector<home>& found) const {
  const block& record = host_[now];
  const site& how = record.site();
  if (how.storage != storage::unique && (how.storage == storage::gathered || is_mobile(now)))
    return;
  const std::uint64_t units = mirrored[old].capacity() + (how.terminated ? 1 : 0);
  found.push_back({mirrored.offset_of(old), std::min(units, memory_of(record, host_.side).count),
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
    add(mirrored, old, now, homes_);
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
  const std::uint32_t widest = before != 0 ? widest_up_to(before - 1) : block::none;
  return widest != block::none ? inside(homes_[widest]) : nullptr;
}

}  // namespace ferry::detail
