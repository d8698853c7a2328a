#include <ferry/schema/table.h>
#include <ferry/schema/trail.h>

namespace ferry::detail {

namespace fb = flatbuffers;

std::string path_of(const std::string& label, std::span<const wire_frame> stack) {
  constexpr std::size_t shown = 8;
  std::string text = label;
  for (std::size_t i = 0; i < stack.size(); ++i) {
    if (i == shown && stack.size() > 2 * shown) {
      i = stack.size() - shown;
      text += "..";
    }
    const wire_frame& step = stack[i];
    text.append(".").append(step.field().name);
    if (step.elements_begun != 0) text += "[" + std::to_string(step.elements_begun - 1) + "]";
  }
  return text;
}

std::optional<std::string> fields_of_lost_write(const wire_frame& bad) {
  const auto verifier = verifier_of(bad.buffer);
  const auto at = static_cast<std::size_t>(bad.table - bad.buffer.data());
  if (!verifier.Verify<fb::soffset_t>(at)) return {};
  const auto word = fb::ReadScalar<fb::soffset_t>(bad.table);
  const std::size_t start = at - static_cast<std::size_t>(word & ~lost_write_mark);
  if ((word & lost_write_mark) == 0 || !verifier.Verify<fb::voffset_t>(start)) return {};
  const auto* vtable = reinterpret_cast<const fb::voffset_t*>(&bad.buffer[start]);
  if (!verifier.Verify(start, vtable[0])) return {};

  std::string omitted;
  for (const wire_field& field : bad.layout->fields) {
    const bool stored = field.id + 1 < vtable[0] && vtable[field.id / 2] != 0;
    if (stored || field.kind != wire_field::kinds::scalar || field.length_size != 0) continue;
    omitted.append(omitted.empty() ? "" : " or ").append(field.name);
  }
  return omitted;
}

}  // namespace ferry::detail
