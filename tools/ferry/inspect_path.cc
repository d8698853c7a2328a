// Follows a member path.

#include <algorithm>
#include <charconv>

#include "tools/ferry/inspect_value.h"

namespace ferry::tool {
namespace {

class path_follower {
 public:
  path_follower(const saved_file& file, std::string_view path)
      : file_(file), path_(path), rest_(path), at_(root_of(file)) {}

  value follow() {
    start();
    while (!rest_.empty()) {
      done_ = path_.substr(0, path_.size() - rest_.size());
      if (take("[")) {
        const std::uint64_t index = take_number();
        if (!take("]")) fail_syntax();
        to_element(index);
      } else if (take(".") || take("->") || done_.empty()) {
        to_member(take_name());
      } else {
        fail_syntax();
      }
    }
    return at_;
  }

 private:
  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const {
    throw error(done_.empty() ? "the root" : std::string(done_), cause, remedy);
  }

  [[noreturn]] void fail_syntax() const {
    throw error(std::string(path_), "this is not a member path", "write one like points[7].xyz");
  }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view next_name() const { return rest_.substr(0, rest_.find_first_of(".[-")); }

  std::string_view take_name() {
    const std::string_view name = next_name();
    if (name.empty()) fail_syntax();
    take(name);
    return name;
  }

  std::uint64_t take_number() {
    std::uint64_t number = 0;
    const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (failure != std::errc()) fail_syntax();
    rest_.remove_prefix(end - rest_.data());
    return number;
  }

  /// A path may start with a block's number, with the context, or with the root's type, as those in
  /// Ferry's errors do. A member of the same name comes first.
  void start() {
    const std::string_view name = next_name();
    if (rest_ == ".") {
      rest_ = "";
    } else if (take("@")) {
      const std::uint64_t number = take_number();
      done_ = path_;
      if (number >= file_.blocks.size()) fail("there is no such block", "use one from a $ref");
      enter(file_.blocks[number]);
    } else if (name.empty() || find_member(at_, name)) {
      return;
    } else if (name == "context" && file_.types.context) {
      take(name);
      at_ = context_of(file_);
    } else if (name == "root" || name == file_.types[file_.types.root].name) {
      take(name);
    }
  }

  void enter(const block& target) {
    if (target.null) fail("it is null", "end the path there");
    if (target.from != nullptr && target.from->type->kind == type_kind::cursor) {
      fail("it points at element " + std::to_string(target.count) + " of another member",
           "name that member");
    }
    at_ = contents_of(file_, target);
  }

  void look_inside() {
    while (!at_.count && file_.types[at_.type].is_slot()) {
      file_.budget.spend();
      enter(file_.blocks[at_.first_block]);
    }
    at_ = unwrap_array(file_, at_);
  }

  void to_element(std::uint64_t index) {
    look_inside();
    if (!at_.count) fail("it is " + file_.types.spell(at_.type) + ", not an array", "drop the []");
    if (index >= *at_.count) {
      fail("its size is " + std::to_string(*at_.count) + ", and the index is " +
               std::to_string(index),
           "indexes start at 0");
    }
    at_ = element_of(file_, at_, index);
  }

  /// A struct's own member, or else one of a base class.
  std::optional<value> find_member(const value& holder, std::string_view name) const {
    const type_entry& type = file_.types[holder.type];
    if (!type.has_members()) return {};
    std::optional<value> inherited;
    std::uint64_t first_block = holder.first_block;
    for (const type_part& part : type.parts) {
      file_.budget.spend();
      const value member{part.type, holder.offset + part.offset, first_block};
      if (file_.types.name_of(part) == name) return member;
      if (part.name.empty() && !inherited) inherited = find_member(member, name);
      first_block += file_.slots_in(part.type);
    }
    return inherited;
  }

  void to_member(std::string_view name) {
    look_inside();
    if (at_.count) fail("it is an array", "choose an element, as in [0]." + std::string(name));
    if (const auto member = find_member(at_, name)) {
      at_ = *member;
      return;
    }
    std::string names;
    for (const type_part& part : file_.types[at_.type].parts) {
      file_.budget.spend(file_.types.name_of(part).size());
      names += (names.empty() ? "" : ", ") + file_.types.name_of(part);
    }
    fail(file_.types.spell(at_.type) + " has no member " + std::string(name),
         names.empty() ? "end the path there" : "choose from " + names);
  }

  const saved_file& file_;
  std::string_view path_;
  std::string_view rest_;
  std::string_view done_;  ///< The path to `at_`.
  value at_;
};

}  // namespace

value find_value(const saved_file& file, std::string_view path) {
  return path_follower(file, path).follow();
}

}  // namespace ferry::tool
