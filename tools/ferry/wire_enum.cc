#include "tools/ferry/wire_header.h"

namespace ferry::tool {
namespace {

namespace fb = flatbuffers;

void write_enumerators(header_writer& out, const fb::EnumDef& def, bool flags) {
  const fb::BaseType base = def.underlying_type.base_type;
  out.line("enum ", wire_name(def), " : ", scalar_type(base), " {");
  for (const auto* value : def.Vals()) {
    out.comment(value->doc_comment, "  ");
    out.line("  ", out.claim("", enumerator_name(def, value->name), def, value->name), " = ",
             scalar_literal(base, def.ToString(*value)), ",");
  }
  const auto summary = [&](const char* name, const std::string& value) {
    if (def.Lookup(name) != nullptr) return;  // The schema's own value of that name wins.
    out.line("  ", enumerator_name(def, name), " = ", scalar_literal(base, value), ",");
  };
  if (flags) {
    summary("NONE", "0");
    summary("ANY", def.AllFlags());
  } else {
    summary("MIN", def.ToString(*def.MinValue()));
    summary("MAX", def.ToString(*def.MaxValue()));
  }
  out.line("};");
}

void write_flag_operators(header_writer& out, const fb::EnumDef& def) {
  const std::string type = out.type_name(def);
  for (const char* op : {"|", "&", "^"}) {
    out.function(cat("FERRY_HD constexpr ", type, " operator", op, "(", type, " a, ", type, " b)"),
                 {cat("return static_cast<", type, ">(+a ", op, " +b);")}, "");
  }
}

void write_name_function(header_writer& out, const fb::EnumDef& def) {
  std::vector<std::string> body = {"switch (value) {"};
  for (const auto* value : def.Vals()) {
    if (def.ReverseLookup(value->GetAsInt64()) != value) continue;  // An alias of an earlier one.
    body.push_back(cat("  case ", enumerator_name(def, value->name), ": return ",
                       string_literal(flatc_name(value->name)), ";"));
  }
  body.insert(body.end(), {"  default: return \"\";", "}"});
  out.function(cat("FERRY_HD inline const char* EnumName", wire_name(def), "(", out.type_name(def),
                   " value)"),
               body, "");
}

/// Maps a member's type to its tag, for `field_as<T>()`.
void write_traits(header_writer& out, const fb::EnumDef& def) {
  const std::string traits = out.claim("", wire_name(def) + "Traits", def, def.name);
  out.line("template <class>\nstruct ", traits, ";");
  for (const auto* member : union_members(def)) {
    out.line("template <>\nstruct ", traits, "<", out.type_name(member->union_type), "> {");
    out.line("  static constexpr auto enum_value = ", enumerator_name(def, member->name), ";\n};");
  }
}

}  // namespace

std::string enumerator_name(const fb::EnumDef& def, const std::string& value) {
  return cat(wire_name(def), "_", flatc_name(value));
}

void write_enum(header_writer& out, const fb::EnumDef& def) {
  const bool flags = def.attributes.Lookup("bit_flags") != nullptr;
  write_enumerators(out, def, flags);
  if (flags) write_flag_operators(out, def);
  write_name_function(out, def);
  if (def.is_union && !def.uses_multiple_type_instances) write_traits(out, def);
}

}  // namespace ferry::tool
