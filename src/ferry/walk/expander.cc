#include <ferry/walk/cursors.h>
#include <ferry/walk/expander.h>
#include <ferry/walk/flow.h>
#include <ferry/walk/ranges.h>
#include <ferry/walk/sheets.h>

#include <algorithm>
#include <bit>

namespace ferry::detail {

void expander::operator()(const rows& parents, std::uint64_t skipped) {
  column found;
  found.may_grow = !on_arena_;
  std::uint32_t index = 0;
  for (const slot& member : parents.type->slots) {
    const bool is_wanted = (std::exchange(skipped, skipped >> 1) & 1) == 0;
    if (is_wanted && reader_.read_column(parents.elements(), member, found)) {
      member.site->storage >= storage::choice ? write_choices(parents, index, found)
                                              : write_column(parents, index, found);
    } else if (is_wanted) {
      for (std::size_t i = 0; i != parents.size; ++i) {
        table_[parents.children[i] + index] = record(parents.frames[i], member);
        if (member.site->shape == shape::into)
          join_array(parents.frames[i], parents.children[i], index);
        look_for_pool(parents.children[i] + index);
        note(parents.children[i] + index);
      }
    }
    ++index;
  }
}

void expander::write_column(const rows& parents, std::uint32_t slot_index, column& found) {
  const slot& member = parents.type->slots[slot_index];
  const site& how = *member.site;
  const auto live = static_cast<unsigned>(how.nested() ? state::nested : state::placed);
  const auto blank = static_cast<unsigned>(how.is_nullable() ? state::null : state::empty);
  const std::uint64_t natural = how.target->alignment[table_.arena_geometry];
  const std::uint64_t alignment_log = std::countr_zero(std::max(natural, found.alignment));
  const std::uint8_t inherited = flow_below(block::flow, member, how);
  const std::uint8_t given =
      flow_below(0, member, how) | (on_arena_ && how.nested() ? block::embedded : 0);
  const std::uint64_t holder_size =
      !on_arena_ && how.storage == storage::sequence ? parents.type->size[host_geometry] : 0;
  const auto base = reinterpret_cast<std::uintptr_t>(table_.side.arena.data());
  const std::uint64_t offset_mask = on_arena_ ? ~std::uint64_t{0} : 0;
  const std::uint16_t id = how.id;
  block* const records = table_.records.data();

  std::uint64_t filled = 0;
  std::uint8_t common = block::flow;
  for (std::size_t i = 0, size = parents.size; i != size; ++i) {
    __builtin_prefetch(records + parents.children[i] + slot_index + select_length, 1);
    const frame& parent = parents.frames[i];
    const std::byte* const address = found.address[i];
    const unsigned is_filled = found.count[i] != 0 ? 1 : 0;
    const std::uint8_t flags =
        (records[parent.record].flags & inherited) | given |
        (lies_inside(address, parent.element, holder_size) ? block::embedded * is_filled : 0);
    records[parents.children[i] + slot_index] = {
        address,
        found.count[i],
        (reinterpret_cast<std::uintptr_t>(address) - base) & offset_mask & (2 * max_bytes - 1),
        0,
        alignment_log & 15,
        0,
        parent.record,
        0,
        id,
        static_cast<state>(blank + (live - blank) * is_filled),
        flags};
    filled += is_filled;
    common &= flags;
  }
  for (std::uint64_t left = found.nulls; left != 0; left &= left - 1)
    records[parents.children[std::countr_zero(left)] + slot_index].state = state::null;
  common_flow_ &= common;
  if (found.grows) return add_capacities(parents, slot_index, found);
  if (pools_.serves(how) && found.alignment <= natural)
    filled -= pool_column(parents, slot_index, found);
  if (filled == 0) return;
  if (may_repeat(how, table_.side)) pending_ += filled;
  note_column(parents, slot_index, found, holder_size);
}

void expander::write_choices(const rows& parents, std::uint32_t slot_index, const column& found) {
  const slot& member = parents.type->slots[slot_index];
  const std::span alternatives(member.site, member.site->alternatives);
  const std::uint8_t inherited = flow_below(block::flow, member, *member.site);
  const auto base = reinterpret_cast<std::uintptr_t>(table_.side.arena.data());
  for (std::size_t i = 0; i != parents.size; ++i) {
    const std::uint32_t parent = parents.frames[i].record;
    const site& chosen = alternatives[found.choice[i]];
    const bool is_filled = found.count[i] != 0;
    const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(found.address[i]) - base;
    const std::uint64_t alignment_log =
        std::countr_zero(chosen.target->alignment[table_.arena_geometry]);
    const std::uint8_t flags =
        (table_[parent].flags & inherited) | choose(is_filled, block::embedded, 0);
    table_[parents.children[i] + slot_index] = {
        found.address[i],
        found.count[i],
        choose(on_arena_, offset, 0) & (2 * max_bytes - 1),
        0,
        alignment_log & 15,
        0,
        parent,
        0,
        chosen.id,
        static_cast<state>(choose(is_filled, static_cast<unsigned>(state::nested),
                                  static_cast<unsigned>(state::empty))),
        flags};
    common_flow_ &= flags;
  }
  const auto is_visited = [this](const site& how) { return needs_visit(*how.target, table_.side); };
  if (std::ranges::none_of(alternatives, is_visited)) return;
  for (std::size_t i = 0; i != parents.size; ++i) note(parents.children[i] + slot_index);
}

/// A cursor that has just been read usually leads to all of an earlier member's array. Making it a
/// duplicate of that spares a search for the overlap.
void expander::join_array(const frame& element, std::uint32_t children, std::uint32_t slot_index) {
  const block& cursor = table_[children + slot_index];
  const position named = reader_.array_of_last_cursor();
  const std::span earlier = std::span(element.type->slots).first(slot_index);
  const auto sibling =
      std::ranges::find(earlier, named.at, [](const slot& member) { return &member; });
  if (cursor.state != state::placed || sibling == earlier.end()) return;
  const std::uint32_t index = children + (sibling - earlier.begin());
  const block& array = table_[index];
  if (array.state != state::placed || array.address != cursor.address ||
      array.count != cursor.count || array.spare != cursor.spare ||
      &array.type() != &cursor.type() || array.alignment_log < cursor.alignment_log ||
      !array.has(cursor.flags & block::flow)) {
    return;
  }
  join_to_array(table_, children + slot_index, index);
  has_duplicates_ = true;
}

/// Makes a block that is placed, with no capacity or alignment of its own, pooled if it can be.
FERRY_INLINE bool expander::put_in_pool(block& record, const layout& type,
                                        pool_finder& find) const {
  const pool* const holder = find(type, record.flags, record.address, record.count);
  if (holder == nullptr) return false;
  holder->note_use();
  record.state = state::pooled;
  record.link = holder->record;
  if (!on_arena_)
    record.offset = holder->index_of(record.address) * type.size[table_.arena_geometry];
  return true;
}

void expander::look_for_pool(std::uint32_t index) const {
  block& record = table_[index];
  if (!pools_.serves(record.site()) || record.state != state::placed ||
      (record.flags & (block::growable | block::contested)) != 0 ||
      pools_.around(record.address).record == index ||
      record.alignment() != record.type().alignment[table_.arena_geometry]) {
    return;
  }
  pool_finder find(pools_);
  put_in_pool(record, record.type(), find);
}

/// Returns how many it found in pools. Their counts in the column become 0.
std::uint64_t expander::pool_column(const rows& parents, std::uint32_t slot_index, column& found) {
  const layout& type = *parents.type->slots[slot_index].site->target;
  pool_finder find(pools_);
  std::uint64_t pooled = 0;
  for (std::size_t i = 0, size = parents.size; i != size; ++i) {
    if (found.count[i] == 0 || !put_in_pool(table_[parents.children[i] + slot_index], type, find))
      continue;
    found.count[i] = 0;
    ++pooled;
  }
  return pooled;
}

void expander::add_capacities(const rows& parents, std::uint32_t slot_index, const column& found) {
  for (std::size_t i = 0; i != parents.size; ++i) {
    block& record = table_[parents.children[i] + slot_index];
    record.spare = found.capacity[i] - found.count[i];
    record.flags |= block::growable;
    if (record.spare != 0) record.state = state::placed;
    note(parents.children[i] + slot_index);
  }
}

/// `note`, for a whole column.
void expander::note_column(const rows& parents, std::uint32_t slot_index, const column& found,
                           std::uint64_t holder_size) {
  const site& how = *parents.type->slots[slot_index].site;
  const layout& type = *how.target;
  for (std::size_t i = 0; may_have_sheets(table_, type) && i != parents.size; ++i) {
    if (has_sheets(table_, type, found.count[i]))
      deferred_.push_back(parents.children[i] + slot_index);
  }
  const bool is_visited = needs_visit(type, table_.side);
  if (seen_ == nullptr || !(is_visited || marks_all_) || (on_arena_ && how.nested())) return;
  std::uint8_t filled[column_length];
  std::size_t count = 0;
  for (std::size_t i = 0; i != parents.size; ++i) {
    filled[count] = static_cast<std::uint8_t>(i);
    count += both(found.count[i] != 0,
                  !lies_inside(found.address[i], parents.frames[i].element, holder_size))
                 ? 1
                 : 0;
  }
  const std::uint64_t size = type.size[reader_.geometry()];
  const std::uint64_t terminator = how.terminated ? size : 0;
  seen_->add_each(count, [&](auto add) FERRY_INLINE_LAMBDA {
    for (const std::uint8_t i : std::span(filled, count))
      add(found.address[i], found.count[i] * size + terminator);
  });
}

void expander::note(std::uint32_t index) {
  const block& record = table_[index];
  if (!record.walked()) return;
  const bool is_visited = needs_visit(record.type(), table_.side);
  pending_ += may_repeat(record.site(), table_.side) ? 1 : 0;
  if (has_sheets(table_, record.type(), record.count)) deferred_.push_back(index);
  if (seen_ == nullptr || !(is_visited || marks_all_) || !has_memory(record)) return;
  if (const std::uint64_t bytes = bytes_of(table_, record)) seen_->add(record.address, bytes);
}

void expander::mark(std::span<const std::uint32_t> objects) const {
  if (seen_ == nullptr) return;
  seen_->add_each(objects.size(), [&](auto add) FERRY_INLINE_LAMBDA {
    for (const std::uint32_t i : objects) {
      const layout& type = table_[i].type();
      if (marks_all_ || needs_visit(type, table_.side))
        add(table_[i].address, type.size[reader_.geometry()]);
    }
  });
}

block expander::record(const frame& element, const slot& member) {
  const extent found = reader_.read(element, member);
  const site& chosen = *found.site;
  const layout& type = *chosen.target;
  block result{found.address,
               found.count,
               0,
               0,
               0,
               0,
               element.record,
               static_cast<std::uint32_t>(found.capacity - found.count),
               chosen.id,
               found.null ? state::null : state::empty,
               flow_below(table_[element.record].flags, member, chosen)};
  if (found.growable) result.flags |= block::growable;
  common_flow_ &= result.flags;
  if (found.capacity == 0) return result;

  result.state = chosen.nested() ? state::nested : state::placed;
  result.alignment_log =
      std::countr_zero(std::max(found.alignment, type.alignment[table_.arena_geometry]));
  if (on_arena_) {
    result.offset = found.address - table_.side.arena.data();
    if (chosen.nested()) result.flags |= block::embedded;
  } else if (chosen.storage == storage::gathered) {
    result.address = gather(found);
  } else if (chosen.storage > storage::unique &&
             lies_inside(found.address, element.element, element.type->size[host_geometry])) {
    result.flags |= block::embedded;
  }
  return result;
}

/// The container's own address goes just before its elements, for `identity_of`.
const std::byte* expander::gather(const extent& found) {
  constexpr std::uint64_t word = sizeof(void*);
  std::byte* const start =
      gathered_.take(word + found.count * found.site->target->size[host_geometry]);
  store(start, found.address);
  found.site->host.gather(found.address, start + word, table_.threads);
  return start + word;
}

}  // namespace ferry::detail
