#include "tools/ferry/objects_header.h"

#include <ferry/format/error.h>
#include <flatbuffers/util.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <utility>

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

/// The rule that flatc's own attributes call for, if they make the member a raw pointer.
std::string pointer_rule(const fb::FieldDef& field) {
  // A hash that the user's resolver turns into the address of any host object.
  if (field.attributes.Lookup("cpp_type") != nullptr) return "::ferry::skip";
  const auto* pointer = field.attributes.Lookup("cpp_ptr_type");
  // Only for a struct does flatc write code that compiles with such a pointer.
  const bool naked = pointer != nullptr && pointer->constant == "naked";
  return naked && fb::IsStruct(field.value.type) && !field.native_inline ? "::ferry::one" : "";
}

/// The field's rule, which is empty if it needs none.
std::string rule(const fb::StructDef& table, const fb::FieldDef& field) {
  std::string text = pointer_rule(field);
  if (const auto* size = field.attributes.Lookup("ferry_capacity")) {
    text += cat(text.empty() ? "::ferry::" : ".", "capacity(",
                capacity(table, field, size->constant), ")");
  }
  bool has_direction = false;
  for (const auto& [name, value] : field.attributes.dict) {
    if (!name.starts_with("ferry_") || name == "ferry_capacity") continue;
    if (name != "ferry_in" && name != "ferry_out" && name != "ferry_scratch") {
      throw error(locate(table, field.name), "Ferry has no attribute " + name,
                  "use ferry_capacity, ferry_in, ferry_out or ferry_scratch");
    }
    if (std::exchange(has_direction, true)) {
      throw error(locate(table, field.name), "the field has two directions", "keep one");
    }
    const std::string direction = name.substr(name.find('_') + 1);
    text += text.empty() ? "::ferry::" + direction : cat(".", direction, "()");
  }
  return text;
}

void describe(header_writer& out, const std::vector<std::string>& entries) {
  out.line("\nFERRY_DESCRIBE(", join(entries, ",\n               "), ");");
}

/// flatc's struct and Ferry's have the same bytes and accessors, but kernels can call only Ferry's.
void describe_struct(header_writer& out, const fb::StructDef& def) {
  out.line("\n", out.type_name(def), " ferry_stand_in(::ferry::detail::tag<", flatc_name(def.name),
           ">);");
}

/// The type to which the object API's union points for this member.
std::string object_type(const fb::EnumVal& member) {
  const fb::StructDef* def = member.union_type.struct_def;
  if (def == nullptr) return "::std::string";
  const std::string home = flatc_namespace(*def);
  return cat(home.empty() ? "" : "::", home, "::", flatc_name(def->name), def->fixed ? "" : "T");
}

/// The rule stands outside the description, where a type's name could pass for `root` or `parent`.
void describe_union(header_writer& out, const fb::EnumDef& def) {
  std::vector<std::string> types;
  for (const auto* member : union_members(def)) {
    types.push_back(cat("\n    ::ferry::detail::union_member<", member->GetAsInt64(), ", ",
                        object_type(*member), ">"));
  }
  const std::string name = flatc_name(def.name) + "Union";
  out.line("\nusing ferry_members_of_", name, " = ::ferry::detail::union_members<",
           join(types, ","), ">;");
  describe(out, {name, "type", cat("(value, ferry_members_of_", name, "::rule(self.type))")});
}

void describe_table(header_writer& out, const fb::StructDef& table) {
  std::vector<std::string> entries = {flatc_name(table.name) + "T",
                                      "(::ferry::base<::flatbuffers::NativeTable>)"};
  auto fields = live_fields(table);
  std::erase_if(fields, [](const auto* field) {  // A union holds its own tag.
    const fb::Type& type = field->value.type;
    return type.base_type == fb::BASE_TYPE_UTYPE || type.element == fb::BASE_TYPE_UTYPE;
  });
  // A description has at most 128 entries, but an entry may be a group of 64 names.
  constexpr std::size_t most = 64;
  std::map<std::string, std::vector<std::string>> groups;
  for (const auto* field : fields) {
    const std::string name = flatc_name(field->name);
    const std::string text = rule(table, *field);
    if (fields.size() >= 2 * most) {
      groups[text.empty() ? "::ferry::detail::no_rule{}" : text].push_back(name);
    } else {
      entries.push_back(text.empty() ? name : cat("(", name, ", ", text, ")"));
    }
  }
  for (const auto& [text, names] : groups) {
    for (std::size_t first = 0; first < names.size(); first += most) {
      const auto part = std::span(names).subspan(first, std::min(most, names.size() - first));
      entries.push_back(cat("((", join({part.begin(), part.end()}, ", "), "), ", text, ")"));
    }
  }
  describe(out, entries);
}

}  // namespace

std::string objects_header(const schema_file& schema) {
  header_writer out(schema);
  out.line("#include <ferry/schema/objects.h>\n");
  out.line("#include \"", header_name(schema.path(), wire_suffix), "\"");
  out.line("#ifdef __NVCC__  // flatc's Pack functions set a variable that they do not use.");
  out.line("#pragma nv_diagnostic push\n#pragma nv_diag_suppress set_but_not_used\n#endif");
  out.line("#include \"", header_name(schema.path(), flatc_suffix), "\"");
  out.line("#ifdef __NVCC__\n#pragma nv_diagnostic pop\n#endif");
  out.include_each(schema, objects_suffix);
  const auto describe_each = [&](const auto& definitions, auto write) {
    for (const auto* def : definitions) {
      out.enter(flatc_namespace(*def));
      write(out, *def);
    }
  };
  auto unions = schema.enums();
  std::erase_if(unions, [](const auto* def) { return !def->is_union; });
  describe_each(schema.structs(), describe_struct);
  describe_each(unions, describe_union);
  describe_each(schema.tables(), describe_table);
  return out.finish();
}

}  // namespace ferry::tool
