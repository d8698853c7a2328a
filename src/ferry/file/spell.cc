// Writes the name of a type in a catalog.

#include <ferry/file/catalog.h>

namespace ferry::detail {
namespace {

class speller {
 public:
  explicit speller(const catalog& all) : all_(all) {}

  std::string spell(std::uint32_t index) {
    const type_entry& type = all_[index];
    switch (type.kind) {
      case type_kind::number:
      case type_kind::structure:
        return type.name;
      case type_kind::bytes:
        return type.name == "skipped" ? type.name
                                      : type.name + "<" + std::to_string(type.size) + ">";
      case type_kind::group:
        return type.name.empty() ? "{" + list(type) + "}" : type.name + "<" + list(type) + ">";
      case type_kind::array:
        return with_extents(list(type), type);
      default:
        return spell_slot(type);
    }
  }

 private:
  std::string spell_slot(const type_entry& type) {
    const std::string targets = (type.read_only ? "const " : "") + list(type);
    if (type.name == "*") return type.parts.size() == 1 ? targets + "*" : "(" + targets + ")*";
    if (type.name.starts_with("string") && targets.ends_with("c8")) return type.name;
    return type.name + "<" + targets + (type.kind == type_kind::array_pointer ? "[]>" : ">");
  }

  /// The outermost extent comes first: two of f32[3] are f32[2][3].
  static std::string with_extents(std::string element, const type_entry& array) {
    std::size_t at = element.size();
    while (at != 0 && element[at - 1] == ']' && element.rfind('[', at - 1) != std::string::npos) {
      at = element.rfind('[', at - 1);
    }
    return element.insert(at, "[" + std::to_string(array.count) + "]");
  }

  std::string list(const type_entry& type) {
    std::string text;
    for (const type_part& part : type.parts) {
      if (&part != type.parts.data()) text += ", ";
      if (types_left_ == 0) return text + "...";
      --types_left_;
      text += spell(part.type);
    }
    return text;
  }

  const catalog& all_;
  unsigned types_left_ = 32;
};

}  // namespace

std::string catalog::spell(std::uint32_t type) const { return speller(*this).spell(type); }

}  // namespace ferry::detail
