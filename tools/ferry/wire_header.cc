#include "tools/ferry/wire_header.h"

#include <algorithm>
#include <map>

namespace ferry::tool {
namespace {

namespace fb = flatbuffers;

/// Declares every table and struct that this file defines or names. Those of other files count
/// too, because two schemas may include each other.
void write_declarations(header_writer& out, const schema_file& schema) {
  std::map<std::string, std::set<std::string>> names;
  const auto declare = [&](const fb::StructDef* def) {
    if (def != nullptr) names[wire_namespace(*def)].insert(wire_name(*def));
  };
  for (const auto* def : schema.structs()) declare(def);
  for (const auto* def : schema.tables()) {
    declare(def);
    for (const auto* field : live_fields(*def)) {
      declare(field->value.type.struct_def);
      declare(field->nested_flatbuffer);
    }
  }
  for (const auto* def : schema.enums()) {
    for (const auto* member : union_members(*def)) declare(member->union_type.struct_def);
  }
  for (const auto& [name_space, members] : names) {
    out.enter(name_space);
    out.line();
    for (const auto& name : members) out.line("struct ", name, ";");
  }
}

/// flatc's C++ code gives an 8-byte size prefix to a schema that has any 64-bit offset.
int prefix_size(const fb::Parser& parser) {
  const bool wide = std::ranges::any_of(parser.structs_.vec, [](const auto* def) {
    return std::ranges::any_of(def->fields.vec, &fb::FieldDef::offset64);
  });
  return wide ? 8 : 4;
}

void write_root(header_writer& out, const fb::Parser& parser) {
  const auto& root = *parser.root_struct_def_;
  const std::string name = wire_name(root);
  out.enter(wire_namespace(root));
  out.line("\n// These check nothing. ferry::open_wire and ferry::upload_wire verify first.");
  for (const std::string kind : {"", "SizePrefixed"}) {
    const std::string body = cat("return ::ferry::wire_root<", out.type_name(root), ">(buffer",
                                 kind.empty() ? "" : cat(", ", prefix_size(parser)), ");");
    out.function(cat("FERRY_HD inline const ", name, "* Get", kind, name, "(const void* buffer)"),
                 {body}, "");
    out.function(cat("FERRY_HD inline ", name, "* GetMutable", kind, name, "(void* buffer)"),
                 {body}, "");
  }
  if (!parser.file_identifier_.empty()) {
    out.function(cat("FERRY_HD inline const char* ", name, "Identifier()"),
                 {cat("return ", string_literal(parser.file_identifier_), ";")}, "");
    out.function(cat("FERRY_HD inline bool ", name, "BufferHasIdentifier(const void* buffer)"),
                 {cat("return ::ferry::detail::has_identifier(buffer, ", name, "Identifier());")},
                 "");
    out.function(cat("inline const char* ferry_identifier(const ", name, "*)"),
                 {cat("return ", name, "Identifier();")}, "");
  }
  if (!parser.file_extension_.empty()) {
    out.function(cat("FERRY_HD inline const char* ", name, "Extension()"),
                 {cat("return ", string_literal(parser.file_extension_), ";")}, "");
  }
}

}  // namespace

std::string wire_header(const schema_file& schema) {
  header_writer out(schema);
  out.line("#include <ferry/schema/wire.h>");
  out.include_each(schema, wire_suffix);
  write_declarations(out, schema);

  const auto write_each = [&](const auto& definitions, auto write) {
    for (const auto* def : definitions) {
      out.enter(wire_namespace(*def));
      out.claim("", wire_name(*def), *def, def->name);
      out.line();
      out.comment(def->doc_comment);
      write(out, *def);
    }
  };
  write_each(schema.enums(), write_enum);
  write_each(schema.structs(), write_struct);
  write_each(schema.tables(), write_table);
  if (schema.parser().root_struct_def_ != nullptr) write_root(out, schema.parser());
  write_layouts(out, schema);
  return out.finish();
}

}  // namespace ferry::tool
