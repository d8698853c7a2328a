#include <ferry/layout/reflect.h>

#include <string>

namespace ferry::detail {

const layout& slot_layout(const outline& outline, const char* name,
                          std::span<const site> alternatives) {
  return layout_builder(outline, form::slot, name).one_slot(enrol(alternatives)).finish();
}

const layout& aggregate_layout(const outline& outline, const void* start,
                               std::initializer_list<found_member> members) {
  layout_builder builder(outline, form::fields, "");
  std::size_t index = 0;
  for (const found_member& member : members) {
    const std::uint64_t offset =
        reinterpret_cast<std::uintptr_t>(member.address) - reinterpret_cast<std::uintptr_t>(start);
    // A reference to a bit-field binds to a copy, which lies elsewhere.
    if (offset >= outline.size[host_geometry]) {
      return layout_builder(outline, form::bytes, "bytes").all_bytes().finish();
    }
    builder.part({std::to_string(index++), "", &member.type(), {offset, offset}});
  }
  return builder.finish();
}

const layout& described_layout(const outline& outline, const char* name, const entry_text* texts,
                               std::initializer_list<described_member> bases,
                               std::span<const member_recipe> members) {
  layout_builder builder(outline, form::fields, name);
  if (!outline.is_listed_in_full) builder.may_have_more();
  for (const described_member& base : bases) builder.part({"", "", &base.type(), base.offset});
  for (const member_recipe& member : members) {
    const entry_text& text = *texts++;
    builder.member({text.name, text.rule, &member.type(), member.offset.load()}, member.travels,
                   member.is_const);
  }
  return builder.finish();
}

const layout& tuple_layout(const outline& outline, const char* name,
                           std::initializer_list<described_member> parts) {
  layout_builder builder(outline, form::fields, name);
  std::size_t index = 0;
  for (const described_member& part : parts) {
    const char* const pair_name = index == 0 ? "first" : "second";
    builder.part({name == std::string("pair") ? pair_name : std::to_string(index), "", &part.type(),
                  part.offset},
                 part.is_const);
    ++index;
  }
  return builder.finish();
}

}  // namespace ferry::detail
