#pragma once

#include <flatbuffers/idl.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tools/ferry/cpp_text.h"
#include "tools/ferry/schema_file.h"

namespace conformance {

/// Makes JSON for a table of any schema, so that every field of every table gets a value.
class random_json {
 public:
  /// Tables less than `depth` levels down get all their fields, and the rest the required ones.
  std::string object(const flatbuffers::StructDef& def, int depth) {
    std::vector<std::string> fields;
    for (const auto* field : ferry::tool::live_fields(def)) {
      const flatbuffers::Type& type = field->value.type;
      const bool needed = def.fixed || field->IsRequired() || field->key;
      const bool is_tag = flatbuffers::IsUnion(type) && !holds_union(type);
      if ((depth <= 0 && !needed) || is_tag) continue;
      if (holds_union(type)) {
        fields.push_back(union_fields(*field, depth - 1));
      } else if (field->nested_flatbuffer != nullptr) {
        if (field->offset64) continue;  // The JSON parser gives this one a 32-bit length.
        fields.push_back(field->name + ":" + object(*field->nested_flatbuffer, depth - 1));
      } else {
        fields.push_back(field->name + ":" + (field->flexbuffer ? "1" : value(type, depth - 1)));
      }
    }
    return "{" + ferry::tool::join(fields, ",") + "}";
  }

 private:
  static bool holds_union(const flatbuffers::Type& type) {
    return type.base_type == flatbuffers::BASE_TYPE_UNION ||
           type.element == flatbuffers::BASE_TYPE_UNION;
  }

  std::string union_fields(const flatbuffers::FieldDef& field, int depth) {
    const auto members = ferry::tool::union_members(*field.value.type.enum_def);
    const bool many = flatbuffers::IsVector(field.value.type);
    const std::size_t first = random_();
    std::vector<std::string> tags;
    std::vector<std::string> values;
    for (std::size_t i = 0; i < (many ? members.size() : 1); ++i) {
      const auto* member = members[(first + i) % members.size()];
      tags.push_back('"' + member->name + '"');
      values.push_back(value(member->union_type, depth));
    }
    return field.name + "_type:" + (many ? list(tags) : tags[0]) + "," + field.name + ":" +
           (many ? list(values) : values[0]);
  }

  std::string value(const flatbuffers::Type& type, int depth) {
    if (flatbuffers::IsSeries(type)) {
      std::vector<std::string> elements(flatbuffers::IsArray(type) ? type.fixed_length
                                                                   : 1 + random_() % 4);
      for (auto& element : elements) element = value(type.VectorType(), depth);
      return list(elements);
    }
    if (type.struct_def != nullptr) return object(*type.struct_def, depth);
    if (flatbuffers::IsString(type)) {
      return (random_() % 2 == 0 ? "\"é" : "\"z") + std::to_string(random_() % 1000) + '"';
    }
    if (const auto* def = type.enum_def)
      return def->ToString(*def->Vals()[random_() % def->size()]);
    if (flatbuffers::IsBool(type.base_type)) return random_() % 2 == 0 ? "true" : "false";

    const auto unused_bits = 64 - 8 * flatbuffers::SizeOf(type.base_type);
    if (flatbuffers::IsUnsigned(type.base_type)) return std::to_string(random_() >> unused_bits);
    return std::to_string(static_cast<std::int64_t>(random_()) >> unused_bits) +
           (flatbuffers::IsFloat(type.base_type) ? "e-7" : "");
  }

  static std::string list(const std::vector<std::string>& items) {
    return "[" + ferry::tool::join(items, ",") + "]";
  }

  std::mt19937_64 random_{1};
};

}  // namespace conformance
