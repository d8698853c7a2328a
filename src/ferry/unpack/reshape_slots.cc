#include <ferry/unpack/reshaper.h>
#include <ferry/walk/reader.h>

#include <algorithm>

namespace ferry::detail {
namespace {

/// Whether an object, or anything in its containers, has a raw pointer.
bool has_raw_pointer(const layout& type, std::unordered_set<const layout*>& seen) {
  return seen.insert(&type).second && std::ranges::any_of(type.slots, [&](const slot& member) {
           return std::ranges::any_of(
               std::span(member.site, member.site->alternatives), [&](const site& how) {
                 return how.storage == storage::raw ||
                        (!how.borrows() && has_raw_pointer(*how.target, seen));
               });
         });
}

}  // namespace

void reshaper::visit_slots(agenda& next, const visit& holder, std::uint64_t first,
                           std::uint64_t last) {
  const block& record = arena_[holder.record];
  const layout& type = record.type();
  std::uint32_t child = record.link + first * type.slots.size();
  for (std::uint64_t i = first; i != last; ++i) {
    std::byte* const element = blocks_[holder.record].address + i * type.size[host_geometry];
    const age its_age = holder.elements.at(i);
    for (const slot& member : type.slots) {
      if ((its_age != age::old && !member.site->pinned) || is_written(record, member)) {
        visit_slot(next, {element + member.offset[host_geometry], child, its_age});
      } else if (record.comes_back() && arena_[child].state > state::empty &&
                 arena_[child].site().shape == shape::array) {
        want(next, child);  // Its count comes back, so the host's array must be that long.
      }
      ++child;
    }
  }
}

FERRY_INLINE void reshaper::visit_slot(agenda& next, host_slot at) {
  const block& record = arena_[at.record];
  const site& how = record.site();
  if (how.nested()) return visit_nested(next, at);
  if (how.fixed_size && how.host.get(at.member).count != record.count) {
    refuse(at.record, "its size changed, and its extent is static", "keep its size");
  }
  if (how.shape == shape::into && record.state <= state::empty) {
    next.idle_cursors.push_back(at);
  } else if (record.state == state::null ||
             (record.state == state::empty && how.storage == storage::span)) {
    const bool is_clear =
        how.storage == storage::span
            ? how.host.get(at.member).count == 0
            : how.storage == storage::unique && how.host.get(at.member).address == nullptr;
    if (!is_clear) next.changes.point(how, at.member, nullptr);
  } else if (!how.borrows()) {
    // Threads never claim the same block, since only its own record may do that among them.
    leaders_.leads(at.record) ? visit_owner(next, at) : next.rivals.push_back(at);
  } else if (record.state != state::empty) {
    want(next, at.record);
    next.links.push_back(at);
  }
}

void reshaper::visit_owner(agenda& next, host_slot at) {
  arena_[at.record].site().storage == storage::unique ? visit_unique(next, at)
                                                      : visit_container(next, at);
}

/// Another thread may be settling a block that has an owner.
void reshaper::want(agenda& next, std::uint32_t record) const {
  const std::uint32_t leader = leaders_[record];
  if (blocks_[leader].has_owner || blocks_[leader].address == nullptr)
    next.wanted.push_back(leader);
}

/// The leader of what an owner holds. Nothing else may own it, or reach beyond it.
FERRY_INLINE std::uint32_t reshaper::claim(std::uint32_t index) const {
  const std::uint32_t leader = leaders_[index];
  if (!leaders_.is_whole(index)) {
    refuse(index, "what it owns is only part of " + arena_.path(leader),
           "give each owner memory of its own");
  }
  if (blocks_[leader].address != nullptr) {
    refuse(index, "it has the same target as " + arena_.path(leader) + ", and only one may own it",
           "swap owners, or clear the one that was copied");
  }
  return leader;
}

void reshaper::visit_unique(agenda& next, host_slot at) {
  const block& record = arena_[at.record];
  const site& how = record.site();
  if (is_in_graph(arena_, at.record))
    return next.changes.point(how, at.member, blocks_[at.record].address);
  const bool is_empty = record.state == state::empty;
  const std::uint32_t leader = is_empty ? at.record : claim(at.record);
  const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(record.address) -
                               reinterpret_cast<std::uintptr_t>(arena_.side.arena.data());
  for (const home& old : tickets_.empty() ? std::span<const home>() : homes_.at(offset)) {
    const std::uint32_t ticket = tickets_[homes_.leader(old.host_record)];
    if (ticket == block::none || host_[old.host_record].site().storage != storage::unique ||
        old.type->identity != record.type().identity || old.capacity < record.capacity() ||
        !all_.changes.adopt(ticket, how)) {
      continue;
    }
    next.changes.point(how, at.member, old.address);
    if (!is_empty) settle(next, leader, old.address, {writes_all_ ? age::rewritten : age::old});
    return;
  }
  if (is_empty) return;
  if (how.host.make == nullptr) refuse_to_make(at.record);
  std::byte* const made = next.changes.make(how, record.capacity());
  next.changes.point(how, at.member, made);
  settle(next, leader, made, {age::made});
}

FERRY_INLINE void reshaper::visit_nested(agenda& next, host_slot at) {
  const block& record = arena_[at.record];
  const site& how = record.site();
  std::byte* value = how.storage == storage::node ? load<std::byte*>(at.member) : at.member;
  age its_age = at.holder;
  if (how.storage == storage::choice) {
    const contents old = how.host.get(at.member);
    if (old.count != record.count || old.choice != how.choice) {
      if (how.host.prepare == nullptr) refuse_to_make(at.record);
      next.changes.prepare(how, at.member, old, record.count);
      its_age = age::made;
    }
    value = static_cast<std::byte*>(const_cast<void*>(how.host.get(at.member).address));
  }
  blocks_[at.record].may_move = blocks_[leaders_[record.parent]].may_move;
  if (record.count != 0) settle(next, at.record, value, {its_age});
}

void reshaper::visit_container(agenda& next, host_slot at) {
  const block& record = arena_[at.record];
  const site& how = record.site();
  const std::uint32_t leader = record.state == state::empty ? block::none : claim(at.record);
  const contents old = how.host.get(at.member);
  if (old.count != record.count && how.host.prepare == nullptr) refuse_to_make(at.record);
  std::byte* const elements = how.keyed ? open_map(next, at, old.count) : resize(next, at, old);
  if (leader == block::none) return;
  blocks_[leader].is_container = true;
  blocks_[leader].may_move = blocks_[leaders_[record.parent]].may_move ||
                             (how.moves_to_shrink && record.count < old.count);
  settle(next, leader, elements != nullptr ? elements : at.member, {at.holder, old.count});
}

/// A sequence grows now, and shrinks at the commit. Returns its elements.
FERRY_INLINE std::byte* reshaper::resize(agenda& next, host_slot at, const contents& old) {
  const std::uint64_t count = arena_[at.record].count;
  const site& how = arena_[at.record].site();
  const void* elements = old.address;
  if (count > old.count) {
    check_growth(at.record, old);
    at.holder == age::made ? how.host.resize(at.member, count)
                           : next.changes.grow(how, at.member, old, count);
    elements = how.host.get(at.member).address;
  }
  std::byte* const result = how.storage == storage::gathered
                                ? gather(next, how, at.member, std::max(old.count, count))
                                : static_cast<std::byte*>(const_cast<void*>(elements));
  const bool scatters = how.host.scatter != nullptr;
  if (count < old.count || scatters)
    next.changes.finish(how, at.member, count, scatters ? result : nullptr);
  return result;
}

/// A copy constructor may give each copy arrays of its own, and free those that the arena mirrors.
void reshaper::check_growth(std::uint32_t index, const contents& old) const {
  const block& record = arena_[index];
  if (!record.site().copies_to_grow || old.count == 0 || record.count <= old.room) return;
  if (std::unordered_set<const layout*> seen; has_raw_pointer(record.type(), seen)) {
    refuse(index, "growing it would copy elements that hold raw pointers",
           "reserve() its capacity on the host, or give them a noexcept move constructor");
  }
}

std::byte* reshaper::open_map(agenda& next, host_slot at, std::uint64_t old_count) const {
  const block& record = arena_[at.record];
  const site& how = record.site();
  if (record.count == 0 && old_count == 0) return nullptr;
  if (!how.host.sorted(record.address, record.count)) {
    refuse(at.record, "its keys are repeated or out of order", "do not change keys in an arena");
  }
  const void* const* const nodes =
      next.changes.prepare(how, at.member, {}, record.count).fill(host_threads_);
  if (nodes == nullptr) refuse_to_make(at.record);
  return reinterpret_cast<std::byte*>(const_cast<void**>(nodes));
}

std::byte* reshaper::gather(agenda& next, const site& how, const std::byte* member,
                            std::uint64_t count) {
  if (count == 0) return nullptr;
  std::byte* const out = next.changes.memory.take(count * how.target->size[host_geometry]);
  how.host.gather(member, out, 1);
  return out;
}

}  // namespace ferry::detail
