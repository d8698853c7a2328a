#include "tools/ferry/objects_header.h"

#include <ferry/format/error.h>
#include <flatbuffers/util.h>

#include <algorithm>
#include <cstdint>

#include "tools/ferry/header_writer.h"

namespace ferry::tool {
namespace {

namespace fb = flatbuffers;

/// The argument of `ferry::capacity`: a number, or an integer field of the same table.
std::string capacity(const fb::StructDef& table, const fb::FieldDef& field,
                     const std::string& value) {
  if (!fb::IsVector(field.value.type)) {
    throw error(locate(table, field.name), "ferry_capacity is on a field that is not a vector",
                "remove it");
  }
  if (std::int64_t number = 0; fb::StringToNumber(value.c_str(), &number) && number > 0) {
    return cat(number);
  }
  const auto* count = table.fields.Lookup(value);
  if (count == nullptr || count->deprecated || count->IsOptional() ||
      !fb::IsInteger(count->value.type.base_type) || count->value.type.enum_def != nullptr) {
    throw error(locate(table, field.name), "ferry_capacity is " + string_literal(value),
                "give a positive number, or the name of an integer field of " + table.name);
  }
  return "self." + flatc_name(value);
}

/// The field's rule, from its `ferry_` attributes. It is empty if there are none.
std::string rule(const fb::StructDef& table, const fb::FieldDef& field) {
  std::string size;
  std::string direction;
  for (const auto& [name, value] : field.attributes.dict) {
    if (name == "ferry_capacity") {
      size = cat("::ferry::capacity(", capacity(table, field, value->constant), ")");
    } else if (name == "ferry_in" || name == "ferry_out" || name == "ferry_scratch") {
      if (!direction.empty()) {
        throw error(locate(table, field.name), "the field has two directions", "keep one");
      }
      direction = name.substr(name.find('_') + 1);
    } else if (name.starts_with("ferry_")) {
      throw error(locate(table, field.name), "Ferry has no attribute " + name,
                  "use ferry_capacity, ferry_in, ferry_out or ferry_scratch");
    }
  }
  if (direction.empty()) return size;
  return size.empty() ? "::ferry::" + direction : cat(size, ".", direction, "()");
}

void describe_table(header_writer& out, const fb::StructDef& table) {
  std::vector<std::string> entries = {flatc_name(table.name) + "T"};
  for (const auto* field : live_fields(table)) {
    const std::string name = flatc_name(field->name);
    const std::string its_rule = rule(table, *field);
    entries.push_back(its_rule.empty() ? name : cat("(", name, ", ", its_rule, ")"));
  }
  out.line("FERRY_DESCRIBE(", join(entries, ",\n               "), ");");
}

}  // namespace

std::string objects_header(const schema_file& schema) {
  header_writer out(schema);
  out.line("#include <ferry/ferry.h>\n");
  out.line("#include \"", header_name(schema.path(), flatc_suffix), "\"");
  out.include_each(schema, objects_suffix);
  for (const auto* def : schema.tables()) {
    out.enter(flatc_namespace(*def));
    describe_table(out, *def);
  }
  return out.finish();
}

}  // namespace ferry::tool
