#include <ferry/base/sample_sort.h>
#include <ferry/unpack/reshaper.h>
#include <ferry/walk/locate.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <cstring>

namespace ferry::detail {

void reshaper::sort_used_homes() {
  if (!std::exchange(are_used_sorted_, true))
    sort_on_threads(all_.used, arena_.threads, [](auto) {});
}

void reshaper::check_homes_are_apart() {
  if (!homes_.may_overlap()) return;
  sort_used_homes();
  const used_home* const clash = std::ranges::adjacent_find(
      all_.used, [](const used_home& a, const used_home& b) { return b.begin < a.end; });
  if (clash == all_.used.end()) return;
  refuse(clash[1].record,
         "it overlaps " + arena_.path(clash[0].record) + " on the host, but not in the arena",
         "give each its own host memory");
}

bool reshaper::is_in_used_home(const std::byte* address) {
  sort_used_homes();
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const used_home* const after = std::ranges::upper_bound(all_.used, at, {}, &used_home::begin);
  return after != all_.used.begin() && at < after[-1].end;
}

/// An object that a kernel has unlinked may live on, behind a raw or shared pointer that the
/// caller holds. It keeps what it owns, unless another owner has taken that.
void reshaper::spare_the_unlinked() {
  enum class outlook : std::uint8_t { unknown, lives_on, other };
  std::vector<outlook> outlooks(tickets_.size());
  std::vector<std::uint32_t> chain;
  for (std::uint32_t i = 0; i != tickets_.size(); ++i) {
    if (tickets_[i] == block::none || all_.changes.is_adopted(tickets_[i])) continue;
    outlook found = outlook::other;
    for (std::uint32_t at = i; at >= host_.roots && !host_[at].has(block::region);) {
      if (outlooks[at] != outlook::unknown) {
        found = outlooks[at];
        break;
      }
      if (tickets_[at] != block::none && all_.changes.is_adopted(tickets_[at])) break;
      outlooks[chain.emplace_back(at)] = outlook::other;
      if (!homes_.is_mobile(host_[at].parent)) {
        if (!is_in_used_home(host_.slot_address(at))) found = outlook::lives_on;
        break;
      }
      at = homes_.leader(host_[at].parent);
    }
    for (; !chain.empty(); chain.pop_back()) outlooks[chain.back()] = found;
    if (found == outlook::lives_on) all_.changes.give_back(tickets_[i]);
  }
}

void reshaper::translate(agenda& next, const host_slot& link) const {
  const block& record = arena_[link.record];
  const site& how = record.site();
  const std::uint32_t leader = leaders_[link.record];
  const block& outer = arena_[leader];
  const destination& to = blocks_[leader];
  const array_of on_host = {&outer.type(), to.is_container
                                               ? outer.count + (outer.site().terminated ? 1 : 0)
                                               : memory_of(outer, arena_.side).count};
  const auto found =
      locate(on_host, {&record.type(), record.capacity()}, in_, record.address - outer.address);
  if (!found || outer.site().storage == storage::gathered) {
    refuse(link.record,
           "it leads to a part of " + arena_.path(leader) + " that has no address on the host",
           "point it at an element that is in use");
  }
  if (to.may_move) {
    refuse(link.record, "it leads into a container of your own that has shrunk, and so may move",
           "keep an index in place of the pointer, or keep the container's size");
  }
  std::byte* target = to.address + (*found)[host_geometry];
  if (how.shape == shape::into)
    target += reader(arena_).cursor(link.record) * record.type().size[host_geometry];

  if (how.shape == shape::array && link.holder == age::old) check_count_follows(link, target);

  next.changes.point(how, link.member, target, record.count,
                     how.host.share != nullptr ? &owner_of(link.record, target) : nullptr);
}

const std::shared_ptr<void>& reshaper::owner_of(std::uint32_t link, const std::byte* target) const {
  const std::uint32_t leader = leaders_[link];
  if (!new_owners_.empty() && new_owners_[leader]) return new_owners_[leader];
  auto known = owners_.find(target);
  if (known == owners_.end()) known = owners_.find(blocks_[leader].address);
  if (known == owners_.end()) {
    refuse(link, "it leads to an object that no shared_ptr owns", "point it at one that is shared");
  }
  return known->second;
}

/// A count that is const or input-only stays as it is on the host, and so would be wrong for
/// another array.
void reshaper::check_count_follows(const host_slot& link, const std::byte* target) const {
  const origin from = arena_.origin_of(link.record);
  const layout& type = arena_[from.parent].type();
  if (from.at->site->names == 0 || from.at->site->host.get(link.member).address == target) return;
  const std::byte* const on_host = link.member - from.at->offset[host_geometry];
  const std::byte* const flat = arena_.slot_address(link.record) - from.at->offset[in_];
  for (const detail::run& bytes : type.runs) {
    if (bytes.travels == sends && std::memcmp(on_host + bytes.offset[host_geometry],
                                              flat + bytes.offset[in_], bytes.size) != 0) {
      refuse(link.record,
             "it leads to another array, and a const or input member beside it has changed too",
             "let the members that its rule reads come back");
    }
  }
}

/// The host keeps its pointer to an array that has become empty, so a cursor goes back to that.
void reshaper::rewind(const host_slot& link) {
  const block& record = arena_[link.record];
  const origin from = arena_.origin_of(link.record);
  const block& parent = arena_[from.parent];
  const frame element{parent.address + from.element * parent.type().size[in_], &parent.type(),
                      from.element, from.parent};
  reader rules(arena_);
  const position array = rules.array_of_cursor(element, *from.at);
  const void* start = nullptr;
  if (array.in != nullptr && array.in->record != frame::no_record) {
    const layout& type = *array.in->type;
    const std::uint32_t holder = array.in->record;
    const block& named = arena_[arena_[holder].link + array.in->index * type.slots.size() +
                                (array.at - type.slots.data())];
    const bool stays_null =
        record.state == state::null && (named.address != nullptr || named.state != state::empty);
    if (!stays_null && blocks_[holder].address != nullptr) {
      start = array.at->site->host
                  .get(blocks_[holder].address + array.in->index * type.size[host_geometry] +
                       array.at->offset[host_geometry])
                  .address;
    }
  }
  if (start != nullptr || record.state == state::null) {
    all_.changes.point(record.site(), link.member,
                       static_cast<std::byte*>(const_cast<void*>(start)));
  }
}

}  // namespace ferry::detail
