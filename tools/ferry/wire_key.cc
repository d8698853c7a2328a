#include "tools/ferry/wire_header.h"

namespace ferry::tool {
namespace {

namespace fb = flatbuffers;

/// Statements that return as soon as `a` and `b` differ. Like flatc, they compare an array element
/// by element and a struct field by field.
void compare(const fb::Type& type, const std::string& a, const std::string& b,
             const std::string& indent, std::vector<std::string>& body) {
  if (fb::IsArray(type)) {
    const std::string i = cat("i", indent.size() / 2);
    const char* dereference = fb::IsStruct(type.VectorType()) ? "[0]" : "";
    const std::string element = cat("->Get(", i, ")", dereference);
    body.push_back(
        cat(indent, "for (int ", i, " = 0; ", i, " < ", type.fixed_length, "; ++", i, ") {"));
    compare(type.VectorType(), a + element, b + element, indent + "  ", body);
    body.push_back(indent + "}");
  } else if (fb::IsStruct(type)) {
    for (const auto* field : type.struct_def->fields.vec) {
      const std::string call = cat(".", wire_name(field->name), "()");
      compare(field->value.type, a + call, b + call, indent, body);
    }
  } else {
    body.push_back(cat(indent, "if (", a, " != ", b, ") return ", a, " < ", b, " ? -1 : 1;"));
  }
}

}  // namespace

void write_key(header_writer& out, const fb::StructDef& def) {
  for (const auto* field : live_fields(def)) {
    if (!field->key) continue;
    const fb::Type& type = field->value.type;
    std::string key = out.type_name(type);
    std::string own = cat("this->", wire_name(field->name), "()");
    std::vector<std::string> body;
    if (fb::IsString(type)) {
      key = "::ferry::wire_text";
      body = {cat("return -key.compare(*", own, ");")};
    } else if (field->IsScalar()) {
      body = {cat("return ::ferry::detail::compare_keys(", own, ", key);")};
    } else {
      if (!def.fixed) {  // A table may omit its struct, which then sorts first.
        body = {cat("if (", own, " == nullptr) return -1;")};
        own = cat("(*", own, ")");
      }
      key = cat("const ", key, fb::IsArray(type) ? "*" : "&");
      compare(type, own, "key", "", body);
      body.emplace_back("return 0;");
    }
    out.line("\n  using ferry_key = ", key, ";");
    out.function("FERRY_HD int KeyCompareWithValue(ferry_key key) const", body);
  }
}

}  // namespace ferry::tool
