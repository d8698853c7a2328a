#include "tools/ferry/inspect_file.h"

#include <ferry/file/envelope.h>
#include <ferry/file/outline.h>
#include <ferry/verify/verify.h>
#include <ferry/walk/reader.h>

#include <limits>

namespace ferry::tool {
namespace {

using detail::outline_entry;

constexpr std::uint64_t max_blocks = std::numeric_limits<std::uint32_t>::max();

void require(bool is_sound, const char* otherwise) {
  if (!is_sound) throw error(std::string("it is damaged: ") + otherwise + "; save it again");
}

std::uint64_t distance_in(type_kind kind, const std::byte* link) {
  const auto word = detail::load<std::uint64_t>(link);
  return kind == type_kind::compact_container ? detail::compact_word{word}.distance() : word;
}

}  // namespace

saved_file::saved_file(std::span<const std::byte> bytes) : size(bytes.size()), budget(size) {
  const detail::sections parts = detail::read_envelope(bytes);
  types = detail::unpack_catalog(parts.types);
  header = detail::read_header(parts.arena);
  arena = parts.arena.first(header.size);
  outline_ = parts.outline;
  require(header.context_size == (types.context ? types[*types.context].size : 0),
          "its context is not of its type's size");
  count_slots();
  require(!types.context || slots_in(*types.context) == 0, "its context has a pointer");

  blocks.reserve(outline_.size() + 1);  // Every entry takes a byte or more.
  blocks.push_back({.type = types.root, .offset = header.root, .count = 1});
  place(blocks[0], 1);
  for (std::uint32_t i = 0; i != blocks.size(); ++i) read_children(i);
  require(outline_.empty(), "its outline is too long");
}

void saved_file::count_slots() {
  for (const type_entry& type : types.types) {
    std::uint64_t each = 0;
    if (!type.is_slot()) {
      for (const type_part& part : type.parts) each += slot_counts_[part.type];
    }
    require(each == 0 || type.count <= max_blocks / each, "a type has too many pointers");
    slot_counts_.push_back(type.is_slot() ? 1 : each * type.count);
  }
}

const std::vector<slot>& saved_file::slots_of(std::uint32_t type) {
  const auto [entry, is_new] = slots_.try_emplace(type);
  if (is_new) list_slots(type, {}, entry->second);
  return entry->second;
}

void saved_file::list_slots(std::uint32_t type, const slot& place, std::vector<slot>& found) const {
  budget.spend(place.path.size());
  if (slots_in(type) == 0) return;
  const type_entry& entry = types[type];
  if (entry.is_slot()) {
    found.push_back({&entry, place.offset, place.path, place.owner});
    return;
  }
  for (const type_part& part : entry.parts) {
    for (std::uint64_t i = 0; i != entry.count; ++i) {
      slot inner = place;
      inner.offset += part.offset + i * types[part.type].size;
      inner.path += entry.has_members() ? "." + types.name_of(part) : "[" + std::to_string(i) + "]";
      if (entry.kind == type_kind::structure) inner.owner = {&entry, &part};
      list_slots(part.type, inner, found);
    }
  }
}

void saved_file::read_children(std::uint32_t parent) {
  const block holder = blocks[parent];
  const bool has_elements = holder.count != 0 && holder.original == parent &&
                            (parent == 0 || holder.from->type->kind != type_kind::cursor);
  if (!has_elements || slots_in(holder.type) == 0) return;
  // Every entry takes a byte, so the outline's size limits the number of blocks.
  require(holder.count <= outline_.size() / slots_in(holder.type) &&
              blocks.size() + holder.count * slots_in(holder.type) <= max_blocks,
          "its outline is cut short");
  blocks[parent].children = blocks.size();
  const std::vector<slot>& slots = slots_of(holder.type);
  for (std::uint64_t i = 0; i != holder.count; ++i) {
    const std::uint64_t element = holder.offset + i * types[holder.type].size;
    for (const slot& from : slots) read_block(parent, from, element + from.offset);
  }
}

void saved_file::read_block(std::uint32_t parent, const slot& from, std::uint64_t slot_offset) {
  const type_kind kind = from.type->kind;
  const outline_entry entry = detail::take_entry(outline_, from.type->parts.size() > 1);
  require(entry.choice < from.type->parts.size(), "a tag is out of range");
  const type_part& target = from.type->parts[entry.choice];
  const auto number = static_cast<std::uint32_t>(blocks.size());
  block next{.from = &from, .type = target.type, .parent = parent, .original = number};

  if (entry.what == outline_entry::null) {
    next.null = true;
  } else if (kind == type_kind::cursor) {
    next.count = entry.value;
  } else if (entry.what == outline_entry::repeat) {
    require(entry.value < number && blocks[entry.value].type == next.type &&
                blocks[entry.value].bytes != 0,
            "a block repeats one that is not there");
    const block& earlier = blocks[entry.value];
    next.offset = earlier.offset;
    next.count = earlier.count;
    next.bytes = earlier.bytes;
    next.element = earlier.element;
    if (kind == type_kind::pointer && earlier.count > 1)
      pick_element(next, slot_offset + distance_in(kind, arena.data() + slot_offset));
    if (slots_in(next.type) != 0 || next.bytes > small_block) {
      next.original = earlier.original;
    } else {
      next.element = 0;
    }
  } else if (next.count = entry.value; next.count + entry.room != 0) {
    next.offset =
        slot_offset +
        (kind == type_kind::choice ? target.offset : distance_in(kind, arena.data() + slot_offset));
    place(next, next.count + entry.room);
    if (slots_in(next.type) == 0 && next.bytes > small_block && kind != type_kind::choice) {
      next.original =
          large_blocks_.try_emplace({next.offset, next.count, next.type}, number).first->second;
    }
  }
  require(next.null || next.count == 1 || (kind != type_kind::choice && kind != type_kind::pointer),
          "a pointer to one object has another count");
  if (next.original != number) blocks[next.original].shared = true;
  blocks.push_back(next);
}

/// Narrows a block that repeats an array to the element at `offset`.
void saved_file::pick_element(block& next, std::uint64_t offset) const {
  next.bytes = types[next.type].size;
  next.element = (offset - next.offset) / next.bytes;
  require(next.element < next.count && (offset - next.offset) % next.bytes == 0,
          "a link leads out of the array that it names");
  next.offset = offset;
  next.count = 1;
}

void saved_file::place(block& next, std::uint64_t capacity) const {
  require(!__builtin_mul_overflow(capacity, types[next.type].size, &next.bytes) &&
              next.offset <= arena.size() && next.bytes <= arena.size() - next.offset,
          "a link leads out of the arena");
}

}  // namespace ferry::tool
