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

void reshaper::visit_slots(const visit next) {
  const block& record = arena_[next.record];
  const layout& type = record.type();
  std::uint32_t child = record.link;
  for (std::uint64_t i = 0; i != record.count; ++i) {
    std::byte* const element = blocks_[next.record].address + i * type.size[host_geometry];
    const bool is_fresh = i >= next.first_fresh;
    for (const slot& member : type.slots) {
      if ((is_fresh && !member.site->pinned) || is_written(record, member)) {
        visit_slot(child, element + member.offset[host_geometry], is_fresh);
      } else if (record.comes_back() && arena_[child].state > state::empty &&
                 arena_[child].site().shape == shape::array) {
        want(child);  // Its count comes back, so the host's array must be that long.
      }
      ++child;
    }
  }
}

void reshaper::visit_slot(std::uint32_t index, std::byte* member, bool is_fresh) {
  const block& record = arena_[index];
  const site& how = record.site();
  if (how.nested()) return visit_nested(index, member, is_fresh);
  if (how.storage > storage::unique) return visit_container(index, member, is_fresh);
  if (how.fixed_size && how.host.get(member).count != record.count) {
    refuse(index, "its size changed, and its extent is static", "keep its size");
  }
  if (how.shape == shape::into && record.state <= state::empty) {
    idle_cursors_.push_back({index, member});
  } else if (record.state == state::null ||
             (record.state == state::empty && how.storage == storage::span)) {
    if (how.storage != storage::span || how.host.get(member).count != 0)
      changes_.point(how, member, nullptr);
  } else if (how.storage == storage::unique) {
    visit_unique(index, member);
  } else if (record.state != state::empty) {
    want(index);
    links_.push_back({index, member, is_fresh});
  }
}

/// The leader of what an owner holds. Nothing else may own it, or reach beyond it.
std::uint32_t reshaper::claim(std::uint32_t index) {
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

void reshaper::visit_unique(std::uint32_t index, std::byte* member) {
  const block& record = arena_[index];
  const site& how = record.site();
  const bool is_empty = record.state == state::empty;
  const std::uint32_t leader = is_empty ? index : claim(index);
  const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(record.address) -
                               reinterpret_cast<std::uintptr_t>(arena_.side.arena.data());
  for (const home& old : homes_.at(offset)) {
    const std::uint32_t ticket =
        tickets_.empty() ? block::none : tickets_[homes_.leader(old.host_record)];
    if (ticket == block::none || host_[old.host_record].site().storage != storage::unique ||
        old.type->identity != record.type().identity || old.capacity < record.capacity() ||
        !changes_.adopt(ticket, how)) {
      continue;
    }
    changes_.point(how, member, old.address);
    if (!is_empty) settle(leader, old.address, writes_all_ ? 0 : none_fresh);
    return;
  }
  if (is_empty) return;
  if (how.host.make == nullptr) refuse_to_make(index);
  std::byte* const made = changes_.make(how, record.capacity());
  changes_.point(how, member, made);
  settle(leader, made, 0);
}

void reshaper::visit_nested(std::uint32_t index, std::byte* member, bool is_fresh) {
  const block& record = arena_[index];
  const site& how = record.site();
  std::byte* value = how.storage == storage::node ? load<std::byte*>(member) : member;
  if (how.storage == storage::choice) {
    const contents old = how.host.get(member);
    if (old.count != record.count || old.choice != how.choice) {
      if (how.host.prepare == nullptr) refuse_to_make(index);
      changes_.prepare(how, member, record.count);
      is_fresh = true;
    }
    value = static_cast<std::byte*>(const_cast<void*>(how.host.get(member).address));
  }
  blocks_[index].may_move = blocks_[leaders_[record.parent]].may_move;
  if (record.count != 0) settle(index, value, is_fresh ? 0 : none_fresh);
}

void reshaper::visit_container(std::uint32_t index, std::byte* member, bool is_fresh) {
  const block& record = arena_[index];
  const site& how = record.site();
  const std::uint32_t leader = record.state == state::empty ? block::none : claim(index);
  const std::uint64_t old_count = how.host.get(member).count;
  if (old_count != record.count && how.host.prepare == nullptr) refuse_to_make(index);

  std::byte* elements = nullptr;
  if (how.keyed) {
    elements = open_map(index, member);
  } else {
    if (record.count > old_count) grow(index, member);
    elements = how.storage == storage::gathered
                   ? gather(how, member, std::max(old_count, record.count))
                   : static_cast<std::byte*>(const_cast<void*>(how.host.get(member).address));
    const bool has_bits = how.host.scatter != nullptr;
    if (record.count < old_count || has_bits) {
      changes_.finish(how, member, record.count, has_bits ? elements : nullptr);
    }
  }
  if (leader == block::none) return;
  blocks_[leader].is_container = true;
  blocks_[leader].may_move = blocks_[leaders_[record.parent]].may_move ||
                             (how.moves_to_shrink && record.count < old_count);
  settle(leader, elements != nullptr ? elements : member, is_fresh ? 0 : old_count);
}

void reshaper::grow(std::uint32_t index, std::byte* member) {
  const block& record = arena_[index];
  const site& how = record.site();
  const contents old = how.host.get(member);
  // A copy constructor may give each copy arrays of its own, and free those that the arena
  // mirrors.
  if (std::unordered_set<const layout*> seen; how.copies_to_grow && old.count != 0 &&
                                              record.count > old.room &&
                                              has_raw_pointer(record.type(), seen)) {
    refuse(index, "growing it would copy elements that hold raw pointers",
           "reserve() its capacity on the host, or give them a noexcept move constructor");
  }
  changes_.prepare(how, member, record.count);
}

std::byte* reshaper::open_map(std::uint32_t index, std::byte* member) {
  const block& record = arena_[index];
  const site& how = record.site();
  if (record.count == 0 && how.host.get(member).count == 0) return nullptr;
  if (!how.host.sorted(record.address, record.count)) {
    refuse(index, "its keys are repeated or out of order", "do not change keys in an arena");
  }
  const void* const* const nodes = changes_.prepare(how, member, record.count).nodes();
  if (nodes == nullptr) refuse_to_make(index);
  return reinterpret_cast<std::byte*>(const_cast<void**>(nodes));
}

std::byte* reshaper::gather(const site& how, const std::byte* member, std::uint64_t count) {
  if (count == 0) return nullptr;
  std::byte* const out = host_.allocate(count * how.target->size[host_geometry]).data();
  how.host.gather(member, out, 1);
  return out;
}

}  // namespace ferry::detail
