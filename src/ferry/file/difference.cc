#include <ferry/file/difference.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

namespace ferry::detail {
namespace {

std::string contrast(const std::string& subject, const std::string& in_file,
                     const std::string& in_program) {
  return subject + " is " + in_file + " in the file, and " + in_program + " in this program";
}

/// The fingerprint ignores spaces, so they are no difference.
bool same_text(std::string_view a, std::string_view b) {
  for (std::size_t i = 0, j = 0;; ++i, ++j) {
    i = std::min(a.find_first_not_of(' ', i), a.size());
    j = std::min(b.find_first_not_of(' ', j), b.size());
    if (i == a.size() || j == b.size()) return i == a.size() && j == b.size();
    if (a[i] != b[j]) return false;
  }
}

/// A type of the file, and the one that the program has in its place.
using counterparts = std::pair<std::uint32_t, std::uint32_t>;

/// Goes through the structs breadth first, and through each one's members in order. Each function
/// returns the difference that it finds, or nothing.
class comparison {
 public:
  comparison(const catalog& file, const catalog& program) : file_(file), program_(program) {}

  std::string run() {
    if (file_.context.has_value() != program_.context.has_value()) {
      return contrast("the context", file_.context ? file_.spell(*file_.context) : "absent",
                      program_.context ? program_.spell(*program_.context) : "absent");
    }
    std::string found = compare_types("the root", {file_.root, program_.root});
    if (found.empty() && file_.context) {
      found = compare_types("the context", {*file_.context, *program_.context});
    }
    for (std::size_t i = 0; found.empty() && i != structs_.size(); ++i) {
      found = compare_members(file_[structs_[i].first], program_[structs_[i].second]);
    }
    // Sizes and offsets come last, because most other changes move them too. Inner structs go
    // first.
    for (auto next = structs_.rbegin(); found.empty() && next != structs_.rend(); ++next) {
      found = compare_places(file_[next->first], program_[next->second]);
    }
    return found;
  }

 private:
  /// Whether two types agree as far as the structs in them, which it queues.
  bool agree(counterparts types) {
    const type_entry& a = file_[types.first];
    const type_entry& b = program_[types.second];
    if (a.kind != b.kind || !same_text(a.name, b.name)) return false;
    if (!seen_.insert(types).second) return true;
    if (a.kind == type_kind::structure) {
      structs_.push_back(types);
      return true;
    }
    if (a.parts.empty() && a.size != b.size) return false;
    return a.read_only == b.read_only && a.count == b.count &&
           std::ranges::equal(a.parts, b.parts, [this](const type_part& x, const type_part& y) {
             return agree({x.type, y.type});
           });
  }

  std::string compare_types(const std::string& subject, counterparts types) {
    if (agree(types)) return "";
    return contrast(subject, file_.spell(types.first), program_.spell(types.second));
  }

  static bool has_member(const catalog& all, const type_entry& type, const std::string& name) {
    return std::ranges::any_of(type.parts,
                               [&](const type_part& part) { return all.name_of(part) == name; });
  }

  /// For two structs whose members at `index` have different names, or that end there.
  std::string name_the_change(const type_entry& a, const type_entry& b, std::size_t index) const {
    const std::string old_name = index < a.parts.size() ? file_.name_of(a.parts[index]) : "";
    const std::string new_name = index < b.parts.size() ? program_.name_of(b.parts[index]) : "";
    const bool is_gone = index < a.parts.size() && !has_member(program_, b, old_name);
    const bool is_new = index < b.parts.size() && !has_member(file_, a, new_name);
    if (is_gone == is_new) {
      return contrast("member " + std::to_string(index + 1) + " of " + b.name, old_name, new_name);
    }
    return is_gone ? b.name + "." + old_name + " is in the file, and not in this program"
                   : b.name + "." + new_name + " is in this program, and not in the file";
  }

  std::string compare_members(const type_entry& a, const type_entry& b) {
    for (std::size_t i = 0; i != std::max(a.parts.size(), b.parts.size()); ++i) {
      if (i == std::min(a.parts.size(), b.parts.size()) || a.parts[i].name != b.parts[i].name) {
        return name_the_change(a, b, i);
      }
      const type_part& x = a.parts[i];
      const type_part& y = b.parts[i];
      const std::string member = b.name + "." + program_.name_of(y);
      if (!same_text(x.rule, y.rule)) {
        return contrast("the rule of " + member, x.rule.empty() ? "absent" : x.rule,
                        y.rule.empty() ? "absent" : y.rule);
      }
      if (auto found = compare_types(member, {x.type, y.type}); !found.empty()) return found;
    }
    return "";
  }

  static std::string compare_places(const type_entry& a, const type_entry& b) {
    using std::to_string;
    for (std::size_t i = 0; i != b.parts.size(); ++i) {
      if (a.parts[i].offset == b.parts[i].offset) continue;
      return contrast("the offset of " + b.name + "." + b.parts[i].name,
                      to_string(a.parts[i].offset), to_string(b.parts[i].offset));
    }
    if (a.size == b.size) return "";
    return contrast("the size of " + b.name, to_string(a.size), to_string(b.size));
  }

  const catalog& file_;
  const catalog& program_;
  std::set<counterparts> seen_;
  std::vector<counterparts> structs_;
};

}  // namespace

std::string first_difference(const catalog& file, const catalog& program) {
  std::string found = comparison(file, program).run();
  if (!found.empty()) return found;
  return "its " + file.spell(file.root) + " has the members of this program's, laid out otherwise";
}

}  // namespace ferry::detail
