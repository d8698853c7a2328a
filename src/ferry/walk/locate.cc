#include <ferry/walk/locate.h>

namespace ferry::detail {
namespace {

bool same_type(const layout& a, const layout& b) {
  return &a == &b || (a.identity == b.identity && a.size == b.size && a.form == b.form &&
                      a.slots.size() == b.slots.size());
}

/// Where `inner` starts in one object of `type`.
std::optional<measure> locate_in_object(const layout& type, array_of inner, geometry in,
                                        std::uint64_t offset) {
  const std::uint64_t end = offset + inner.count * inner.type->size[in];
  for (const field& member : type.fields) {
    if (offset < member.offset[in] || member.type->form == form::skipped) continue;
    const auto found = locate({member.type, member.count}, inner, in, offset - member.offset[in]);
    if (found) return *found + member.offset;
  }
  if (!inner.type->pointer_free) return {};
  for (const run& bytes : type.runs) {
    if (offset < bytes.offset[in] || end > bytes.offset[in] + bytes.size) continue;
    const std::uint64_t distance = offset - bytes.offset[in];
    return bytes.offset + measure{distance, distance};
  }
  return {};
}

}  // namespace

std::optional<measure> locate(array_of outer, array_of inner, geometry in, std::uint64_t offset) {
  const layout& type = *outer.type;
  if (offset + inner.count * inner.type->size[in] > outer.count * type.size[in]) return {};
  if (type.pointer_free && inner.type->pointer_free) return measure{offset, offset};

  const std::uint64_t element = offset / type.size[in];
  const std::uint64_t rest = offset % type.size[in];
  const measure start = {element * type.size[0], element * type.size[1]};
  if (rest == 0 && same_type(type, *inner.type)) return start;
  const auto found = locate_in_object(type, inner, in, rest);
  return found ? std::optional(start + *found) : std::nullopt;
}

std::optional<location> locate(const table& records, std::uint32_t outer, array_of inner,
                               const std::byte* address) {
  const block& record = records[outer];
  const geometry in = records.side.geometry();
  const layout& type = record.type();
  const auto offset = static_cast<std::uint64_t>(address - record.address);
  if (address < record.address) return {};
  if (const auto found = locate(memory_of(record, records.side), inner, in, offset)) {
    return location{outer, *found};
  }
  const std::uint64_t element = offset / type.size[in];
  if (element >= record.count) return {};
  for (std::size_t i = 0; i != type.slots.size(); ++i) {
    const std::uint32_t child = record.link + element * type.slots.size() + i;
    if (type.slots[i].site->storage <= storage::unique || !records[child].has(block::embedded))
      continue;
    if (const auto found = locate(records, records.original(child), inner, address)) return found;
  }
  return {};
}

}  // namespace ferry::detail
