#include <ferry/format/error.h>
#include <flatbuffers/util.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>

#include "tools/ferry/wire_header.h"

namespace ferry::tool {
namespace {

namespace fb = flatbuffers;

/// The alignment that a buffer's first byte needs, so that everything in it keeps its own.
std::size_t buffer_alignment(const fb::Parser& parser) {
  std::size_t largest = sizeof(fb::largest_scalar_t);
  for (const auto* def : parser.structs_.vec) {
    largest = std::max(largest, def->minalign);
    for (const auto* field : def->fields.vec) {
      if (const auto* forced = field->attributes.Lookup("force_align")) {
        std::uint16_t alignment = 0;
        if (!fb::StringToNumber(forced->constant.c_str(), &alignment) ||
            !std::has_single_bit(alignment) || alignment > 256) {
          throw error(locate(*def, field->name), "force_align is " + forced->constant,
                      "give a power of two, 256 at most");
        }
        largest = std::max<std::size_t>(largest, alignment);
      }
    }
  }
  return largest;
}

/// The call on a `wire_field` that says what one value of this type is.
std::string value_call(const header_writer& out, const fb::Type& type) {
  if (fb::IsString(type)) return ".string()";
  if (fb::IsTable(type)) return cat(".table<", out.type_name(type), ">()");
  if (fb::IsStruct(type)) {
    return cat(".structure(", type.struct_def->bytesize, ", ", type.struct_def->minalign, ")");
  }
  if (type.base_type == fb::BASE_TYPE_UNION) {
    return cat(".one_of<", out.type_name(*type.enum_def), ">()");
  }
  const fb::Type& stored = type.enum_def != nullptr ? type.enum_def->underlying_type : type;
  return cat(".scalar(", fb::SizeOf(stored.base_type), ")");
}

std::string field_calls(const header_writer& out, const fb::FieldDef& field) {
  const fb::Type& type = field.value.type;
  std::string calls = value_call(out, fb::IsVector(type) ? type.VectorType() : type);
  if (fb::IsVector(type)) {
    calls += type.base_type == fb::BASE_TYPE_VECTOR64 ? ".vector(8)" : ".vector()";
  }
  if (field.offset64) calls += ".offset64()";
  if (field.IsRequired()) calls += ".required()";
  if (field.nested_flatbuffer != nullptr) {
    calls += cat(".nested<", out.type_name(*field.nested_flatbuffer), ">()");
  }
  return calls;
}

/// A field's or member's name and calls, by slot or tag.
using entries = std::map<std::uint64_t, std::pair<std::string, std::string>>;

void write_layout(header_writer& out, const fb::Definition& def, const entries& fields,
                  std::size_t alignment) {
  std::vector<std::string> body;
  if (!fields.empty()) {
    body = {"using ::ferry::detail::wire_field;", "static constexpr wire_field fields[] = {"};
    for (const auto& [id, field] : fields) {
      body.push_back(
          cat("    wire_field(", string_literal(field.first), ", ", id, "U)", field.second, ","));
    }
    body.emplace_back("};");
  }
  body.push_back(cat("static constexpr ::ferry::detail::wire_layout layout{",
                     string_literal(def.name), fields.empty() ? ", {}, " : ", fields, ", alignment,
                     "};"));
  body.emplace_back("return layout;");
  out.line();
  out.function(cat("inline const ::ferry::detail::wire_layout& ferry_layout(const ",
                   out.type_name(def), "*)"),
               body, "");
}

}  // namespace

void write_layouts(header_writer& out, const schema_file& schema) {
  const std::size_t alignment = buffer_alignment(schema.parser());
  for (const auto* def : schema.enums()) {
    if (!def->is_union) continue;
    out.enter(wire_namespace(*def));
    // The verifier reads a tag as unsigned, whatever its type.
    const std::uint64_t mask = UINT64_MAX >> (64 - 8 * fb::SizeOf(def->underlying_type.base_type));
    entries members;
    for (const auto* member : union_members(*def)) {
      members[member->GetAsUInt64() & mask] = {member->name, value_call(out, member->union_type)};
    }
    write_layout(out, *def, members, alignment);
  }
  for (const auto* def : schema.tables()) {
    out.enter(wire_namespace(*def));
    entries fields;
    for (const auto* field : live_fields(*def)) {
      fields[field->value.offset] = {field->name, field_calls(out, *field)};
    }
    write_layout(out, *def, fields, alignment);
  }
}

}  // namespace ferry::tool
