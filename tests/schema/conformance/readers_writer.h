#pragma once

#include <flatbuffers/idl.h>

#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "tools/ferry/cpp_text.h"
#include "tools/ferry/schema_file.h"

namespace conformance {

namespace fb = flatbuffers;
using ferry::tool::cat;

/// Writes, for each table and struct, a function template that calls every accessor. One text
/// compiles against both flatc's types and Ferry's, so it checks the names as well as the values.
class readers_writer {
 public:
  /// The number of a type, whose reader is `read_NUMBER` and whose alias is `Types::tNUMBER`.
  std::size_t number(const fb::StructDef& def) {
    const auto name = def.defined_namespace->GetFullyQualifiedName(def.name);
    const auto [entry, is_new] = numbers_.emplace(name, types.size());
    if (is_new) {
      types.push_back(&def);
      write_reader(def, entry->second);
    }
    return entry->second;
  }

  std::vector<const fb::StructDef*> types;
  std::vector<std::string> field_names;
  std::ostringstream declarations;
  std::ostringstream definitions;

 private:
  void write_reader(const fb::StructDef& def, std::size_t n) {
    const std::string signature = cat("template <class Types>\nOUT_OF_LINE void read_", n,
                                      "(const typename Types::t", n, "* t, trace& out)");
    declarations << signature << ";\n";
    std::string body = cat("  if (!out.present(", label(def.name), ", t)) return;\n");
    for (const auto* field : ferry::tool::live_fields(def)) body += read_field(def, *field);
    definitions << signature << " {\n" << body << "}\n";
  }

  std::size_t label(const std::string& name) {
    field_names.push_back(name);
    return field_names.size() - 1;
  }

  std::string read_field(const fb::StructDef& def, const fb::FieldDef& field) {
    const std::size_t id = label(def.name + "." + field.name);
    const std::string name = "t->" + ferry::tool::flatc_name(field.name);
    const fb::Type& type = field.value.type;
    if (field.IsScalarOptional()) return cat("  out.optional(", id, ", ", name, "());\n");
    if (fb::IsSeries(type)) return read_series(field, name, id);
    if (type.base_type != fb::BASE_TYPE_UNION) {
      return read(type, cat(def.fixed && fb::IsStruct(type) ? "&" : "", name, "()"), id);
    }
    std::string text;
    for (const auto* member : ferry::tool::union_members(*type.enum_def)) {
      text += read(member->union_type, cat(name, "_as_", member->name, "()"), id);
    }
    return text;
  }

  std::string read_series(const fb::FieldDef& field, const std::string& name, std::size_t id) {
    const fb::Type element = field.value.type.VectorType();
    std::string text = cat("  if (const auto* v = ", name, "(); out.present(", id, ", v)) {\n",
                           "  out.scalar(", id, ", v->size());\n");
    if (element.base_type == fb::BASE_TYPE_UNION) {
      text +=
          cat("  for (unsigned i = 0; i < v->size(); ++i) switch (+", name, "_type()->Get(i)) {\n");
      for (const auto* member : ferry::tool::union_members(*element.enum_def)) {
        const auto* def = member->union_type.struct_def;
        const std::string alias = def != nullptr ? cat("t", number(*def)) : "string";
        const std::string value = cat("v->template GetAs<typename Types::", alias, ">(i)");
        text += cat("  case ", member->GetAsInt64(), ":", read(member->union_type, value, id),
                    "  break;\n");
      }
      text += "  default: break;\n  }\n";
    } else {
      // flatc's arrays of structs have iterators that do not compile.
      text += fb::IsArray(field.value.type) ? cat("  for (unsigned i = 0; i < v->size(); ++i)",
                                                  read(element, "v->Get(i)", id))
                                            : cat("  for (auto e : *v)", read(element, "e", id));
    }
    if (fb::IsVector(field.value.type) && element.struct_def != nullptr) {
      text += look_up_keys(*element.struct_def, id);
    }
    if (field.nested_flatbuffer != nullptr) {
      text += cat("  read_", number(*field.nested_flatbuffer), "<Types>(", name,
                  "_nested_root(), out);\n");
    }
    return text + "  }\n";
  }

  static std::string look_up_keys(const fb::StructDef& def, std::size_t id) {
    for (const auto* field : def.fields.vec) {
      if (!field->key) continue;
      const std::string key =
          cat("e->", field->name, fb::IsString(field->value.type) ? "()->c_str()" : "()");
      return cat("  for (auto e : *v) out.scalar(", id, ", v->LookupByKey(", key, ") == e);\n");
    }
    return "";
  }

  std::string read(const fb::Type& type, const std::string& value, std::size_t id) {
    if (type.struct_def != nullptr) {
      return cat("  read_", number(*type.struct_def), "<Types>(", value, ", out);\n");
    }
    return cat(fb::IsString(type) ? "  out.text(" : "  out.scalar(", id, ", ", value, ");\n");
  }

  std::map<std::string, std::size_t> numbers_;
};

}  // namespace conformance
