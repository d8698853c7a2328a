#include <flatbuffers/util.h>

#include <algorithm>

#include "tools/ferry/wire_header.h"

namespace ferry::tool {
namespace {

namespace fb = flatbuffers;

std::string slot_name(const fb::FieldDef& field) {
  std::string name = "VT_" + wire_name(field.name);
  std::ranges::transform(name, name.begin(), fb::CharToUpper);
  return name;
}

/// Writes the accessors of one field.
class field_writer {
 public:
  field_writer(header_writer& out, const fb::StructDef& table, const fb::FieldDef& field)
      : out_(out),
        table_(table),
        field_(field),
        type_(field.value.type),
        type_name_(out.type_name(type_)),
        name_(wire_name(field.name)),
        slot_(slot_name(field)) {}

  void write() {
    out_.line();
    out_.comment(field_.doc_comment, "  ");
    if (field_.IsScalar()) {
      write_scalar();
    } else if (fb::IsStruct(type_)) {
      write_pointers(type_name_, name_, cat("wire_table::address<", type_name_, ">(", slot_, ")"));
    } else if (field_.IsDefault()) {
      write_with_default();
    } else {
      write_pointers(type_name_, name_, follow(type_name_));
    }
    if (type_.base_type == fb::BASE_TYPE_UNION) write_union_members();
    if (field_.nested_flatbuffer != nullptr) {
      const std::string root = out_.type_name(*field_.nested_flatbuffer);
      write_pointers(root, name_ + "_nested_root",
                     cat("::ferry::detail::nested_wire_root<", root, ">(", name_, "())"));
    }
  }

 private:
  std::string claim(const std::string& name) {
    return out_.claim(table_.name, name, table_, field_.name);
  }

  std::string follow(const std::string& type, const std::string& fallback = "") const {
    return cat("wire_table::follow<", type, field_.offset64 ? ", std::uint64_t" : "", ">(", slot_,
               fallback.empty() ? "" : ", ", fallback, ")");
  }

  /// `name()` and `mutable_name()`.
  void write_pointers(const std::string& type, const std::string& name, const std::string& value) {
    const std::string body = cat("return ", value, ";");
    out_.function(cat("FERRY_HD const ", type, "* ", claim(name), "() const"), {body});
    out_.function(cat("FERRY_HD ", type, "* ", claim("mutable_" + name), "()"), {body});
  }

  std::string scalar_default() const {
    const std::string literal = scalar_literal(type_.base_type, field_.value.constant);
    return type_.enum_def != nullptr ? cat(type_name_, "{", literal, "}") : literal;
  }

  void write_scalar() {
    const bool optional = field_.IsScalarOptional();
    const std::string result =
        optional ? cat("::ferry::wire_optional<", type_name_, ">") : type_name_;
    const std::string fallback = optional ? "" : ", " + scalar_default();
    out_.function(cat("FERRY_HD ", result, " ", claim(name_), "() const"),
                  {cat("return wire_table::read<", type_name_, ">(", slot_, fallback, ");")});
    if (fb::IsUnion(type_)) return;  // A new tag would give the old value the wrong type.
    out_.function(
        cat("FERRY_MUTATOR bool ", claim("mutate_" + name_), "(", type_name_, " value)"),
        {cat("return wire_table::write<", type_name_, ">(", slot_, ", value", fallback, ");")});
  }

  /// A string or vector with a default. That constant is not for writing, so `mutable_` is null.
  void write_with_default() {
    std::vector<std::string> body;
    std::string fallback = cat("::ferry::detail::empty_wire_vector<", type_name_, ">()");
    if (fb::IsString(type_)) {
      const std::string& text = field_.value.constant;
      body = {cat("static constexpr ::ferry::detail::wire_string_literal<", text.size(),
                  "> fallback{", text.size(), ", ", string_literal(text), "};")};
      fallback = "fallback.get()";
    }
    body.push_back(cat("return ", follow("const " + type_name_, fallback), ";"));
    out_.function(cat("FERRY_HD const ", type_name_, "* ", claim(name_), "() const"), body);
    out_.function(cat("FERRY_HD ", type_name_, "* ", claim("mutable_" + name_), "()"),
                  {cat("return ", follow(type_name_), ";")});
  }

  void write_union_members() {
    const fb::EnumDef& tags = *type_.enum_def;
    const std::string has_tag = wire_name(field_.sibling_union_field->name) + "() == ";
    const std::string home = "::" + wire_namespace(tags) + "::";
    if (!tags.uses_multiple_type_instances) {
      out_.line("  template <class Member_>");
      out_.function(cat("FERRY_HD const Member_* ", claim(name_ + "_as"), "() const"),
                    {cat("return ", has_tag, out_.type_name(tags), "Traits<Member_>::enum_value ? ",
                         follow("Member_"), " : nullptr;")});
    }
    for (const auto* member : union_members(tags)) {
      const std::string type = out_.type_name(member->union_type);
      const std::string tag = cat(wire_namespace(tags) == wire_namespace(table_) ? "" : home,
                                  enumerator_name(tags, member->name));
      write_pointers(type, cat(name_, "_as_", flatc_name(member->name)),
                     cat(has_tag, tag, " ? ", follow(type), " : nullptr"));
    }
  }

  header_writer& out_;
  const fb::StructDef& table_;
  const fb::FieldDef& field_;
  const fb::Type& type_;
  std::string type_name_;
  std::string name_;
  std::string slot_;
};

}  // namespace

void write_table(header_writer& out, const fb::StructDef& def) {
  const auto fields = live_fields(def);
  out.line("struct ", out.claim(def.name, wire_name(def), def, def.name),
           " final : ::ferry::wire_table {");
  if (!fields.empty()) {
    out.line("  enum : std::uint16_t {");
    for (const auto* field : fields) {
      out.line("    ", out.claim(def.name, slot_name(*field), def, field->name), " = ",
               field->value.offset, ",");
    }
    out.line("  };");
  }
  for (const auto* field : fields) field_writer(out, def, *field).write();
  write_key(out, def);
  out.line("};");
}

}  // namespace ferry::tool
