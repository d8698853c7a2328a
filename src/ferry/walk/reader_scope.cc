// Finds the objects that rules name.

#include <ferry/describe/checked.h>
#include <ferry/walk/reader.h>

#include <algorithm>
#include <stdexcept>

namespace ferry::detail {

const frame& reader::keep(const frame& element) {
  if (frames_used_ == frames_.size()) frames_.push_back(std::make_unique<frame>(element));
  return *frames_[frames_used_++] = element;
}

const frame& reader::frame_of(std::uint32_t record, std::uint64_t element) {
  const layout& type = (*table_)[record].type();
  return keep({address_of(record) + element * type.size[geometry()], &type, element, record});
}

position reader::outer(const frame& element) {
  if (element.record == frame::no_record) return {element.outer, element.via};
  if (element.record == recent_.block) return recent_.holder;
  std::uint32_t record = element.record;
  while ((*table_)[record].has(block::region)) record = (*table_)[record].parent;
  const origin from = table_->origin_of(record);
  recent_.holder = {&frame_of(from.parent, from.element), from.at};
  recent_.block = element.record;
  return recent_.holder;
}

spot reader::root(const frame& element) {
  if (table_ == nullptr) return root_without_records(element);
  std::uint32_t record = 0;
  if (table_->roots > 1) {
    const frame* recorded = &element;
    while (recorded->record == frame::no_record) recorded = recorded->outer;
    if (!known_roots_) known_roots_ = std::make_unique<decltype(known_roots_)::element_type>();
    for (record = recorded->record; record >= table_->roots;) {
      const auto known = known_roots_->find(record);
      record = known != known_roots_->end() ? known->second : (*table_)[record].parent;
    }
    known_roots_->emplace(recorded->record, record);
  }
  if (recent_.root == nullptr || recent_.root->record != record)
    recent_.root = &frame_of(record, 0);
  return {this, recent_.root, 0};
}

spot reader::context() { return spot_at(this, side_.context); }

FERRY_INLINE position reader::slot_at(const spot& member) {
  if (member.in->type != nullptr) {
    for (const slot& candidate : member.in->type->slots) {
      if (candidate.offset[geometry()] == member.offset &&
          candidate.site->storage != storage::when) {
        return {member.in, &candidate};
      }
    }
  }
  throw std::range_error("its rule reads through a member that is opaque, skipped or in a union");
}

void reader::read_anew(const spot& member) {
  constexpr unsigned deepest = 16;
  const position from = slot_at(member);
  if (depth_ == deepest) throw std::range_error("its rule depends on itself");
  ++depth_;
  try {
    const extent found = read_slot(from);
    recent_.followed = {from, found.address, found.count, found.capacity, found.site};
  } catch (...) {
    --depth_;
    throw;
  }
  --depth_;
  recent_.element = member.in->element;
  recent_.record = member.in->record;
}

FERRY_INLINE const reader::followed_slot& reader::read_for_rule(const spot& member) {
  const position last = recent_.followed.from;
  if (last.in != member.in || recent_.element != member.in->element ||
      recent_.record != member.in->record || last.at->offset[geometry()] != member.offset) {
    read_anew(member);
  }
  return recent_.followed;
}

spot reader::follow(const spot& member, std::int64_t index) {
  const followed_slot& found = read_for_rule(member);
  const position from = found.from;
  const site& chosen = *found.site;
  if (chosen.storage == storage::gathered || chosen.polymorphic || chosen.shape == shape::into) {
    throw std::range_error("its rule may read only the size of " + path(from));
  }
  const auto element = static_cast<std::uint64_t>(index);
  if (element >= found.count) throw_out_of_range(index, found.count);
  const std::byte* const address = found.address + element * chosen.target->size[geometry()];
  if (chosen.target->slots.empty()) return spot_at(this, address);
  return {this, &keep({address, chosen.target, element, frame::no_record, from.in, from.at}), 0};
}

std::uint64_t reader::count(const spot& member) { return read_for_rule(member).count; }

rule_values reader::whole(const spot& member) {
  const followed_slot& found = read_for_rule(member);
  const position from = found.from;
  if (found.site->storage == storage::gathered) {
    throw std::range_error("its rule points into " + path(from) + ", which is not contiguous");
  }
  last_whole_ = {&keep(*from.in), from.at};
  // A vector's capacity in an arena is not memory that the host has.
  const bool is_pointer = found.site->shape != shape::unstated;
  return {.count = found.count,
          .capacity = is_pointer ? found.capacity : found.count,
          .array = found.address};
}

position reader::array_of_cursor(const frame& element, const slot& member) {
  last_whole_ = {};
  read(element, member);
  return last_whole_;
}

std::uintptr_t reader::target(const spot& member) {
  const site& first = *slot_at(member).at->site;
  if (first.storage != storage::raw)
    throw std::range_error("its rule may subtract only raw pointers");
  return reinterpret_cast<std::uintptr_t>(pointee(member.address()));
}

std::string reader::path(position member) {
  const frame& in = *member.in;
  if (in.record == frame::no_record) {
    if (in.outer == nullptr) return in.type->name + member.at->name;
    return path({in.outer, in.via}) + subscript(*in.via->site, in.index) + member.at->name;
  }
  return table_->path(in.record) + subscript((*table_)[in.record].site(), in.index) +
         member.at->name;
}

}  // namespace ferry::detail
