#include <ferry/schema/layout.h>

#include <algorithm>

#include "tools/ferry/wire_header.h"

namespace ferry::tool {
namespace {

namespace fb = flatbuffers;

/// The data member and the constructor's parameter. Numbering them keeps them clear of any name
/// that a schema may use.
std::string storage(const fb::FieldDef& field) { return cat("at_", field.value.offset, "_"); }

void write_constructors(header_writer& out, const fb::StructDef& def) {
  std::vector<std::string> parameters;
  std::vector<std::string> initializers;
  for (const auto* field : def.fields.vec) {
    const std::string type = out.type_name(field->value.type);
    const std::string name = wire_name(field->name);
    parameters.push_back(field->IsScalar() ? cat(type, " ", name)
                                           : cat("const ", type, "& ", name));
    initializers.push_back(cat(storage(*field), "(", name, ")"));
  }
  const std::string name = wire_name(def);
  out.line("  ", name, "() = default;");
  out.line("  FERRY_HD ", name, "(\n      ", join(parameters, ",\n      "), ")");
  out.line("      : ", join(initializers, ",\n        "), " {}");
}

void write_accessors(header_writer& out, const fb::StructDef& def, const fb::FieldDef& field) {
  const std::string type = out.type_name(field.value.type);
  const std::string member = out.claim(def.name, storage(field), def, field.name);
  const auto named = [&](const char* prefix) {
    return out.claim(def.name, prefix + wire_name(field.name), def, field.name);
  };
  out.line();
  out.comment(field.doc_comment, "  ");
  if (field.IsScalar()) {
    out.function(cat("FERRY_HD ", type, " ", named(""), "() const"), {cat("return ", member, ";")});
    out.function(cat("FERRY_HD void ", named("mutate_"), "(", type, " value)"),
                 {member + " = value;"});
    return;
  }
  // As in flatc's code, an array comes by pointer and a struct by reference.
  const bool array = fb::IsArray(field.value.type);
  const std::string result = type + (array ? "* " : "& ");
  const std::string body = cat("return ", array ? "&" : "", member, ";");
  out.function(cat("FERRY_HD const ", result, named(""), "() const"), {body});
  out.function(cat("FERRY_HD ", result, named("mutable_"), "()"), {body});
}

}  // namespace

void write_struct(header_writer& out, const fb::StructDef& def) {
  const std::string name = out.claim(def.name, wire_name(def), def, def.name);
  out.line("struct alignas(", std::min(def.minalign, detail::widest_load), ") ", name, " final {");
  write_constructors(out, def);
  for (const auto* field : def.fields.vec) write_accessors(out, def, *field);
  write_key(out, def);

  out.line("\n private:");
  for (const auto* field : def.fields.vec) {
    const fb::Type& type = field->value.type;
    out.line("  ", fb::IsBool(type.base_type) ? "std::uint8_t" : out.type_name(type), " ",
             storage(*field), "{};");
    if (field->padding != 0) {
      out.line("  [[maybe_unused]] char after_", storage(*field), "[", field->padding, "]{};");
    }
  }
  out.line("};\nstatic_assert(sizeof(", name, ") == ", def.bytesize, ");");
}

}  // namespace ferry::tool
