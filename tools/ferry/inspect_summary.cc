#include "tools/ferry/inspect_summary.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <set>
#include <string>
#include <vector>

#include "tools/ferry/inspect_print.h"
#include "tools/ferry/inspect_scalar.h"
#include "tools/ferry/inspect_shares.h"

namespace ferry::tool {
namespace {

using std::to_string;

std::string spell(const saved_file& file, std::uint32_t type) {
  std::string text = file.types.spell(type);
  file.budget.spend(text.size());
  return text;
}

/// A member as the listing shows it.
struct listed_member {
  std::uint64_t offset;
  std::string name;
  std::string type;
  std::string rule;

  auto operator<=>(const listed_member&) const = default;
};

struct listed_type {
  std::string name;
  std::uint64_t size;
  std::vector<listed_member> members;

  auto operator<=>(const listed_type&) const = default;
};

/// The described types, the root's first. A type whose rules read its holder may be in the catalog
/// more than once, and is listed once.
std::vector<listed_type> list_types(const saved_file& file) {
  std::vector<listed_type> result;
  std::set<listed_type> seen;
  const auto list = [&](const type_entry& type) {
    if (type.kind != type_kind::structure) return;
    listed_type next{type.name, type.size, {}};
    for (const type_part& part : type.parts) {
      next.members.push_back({part.offset, part.name.empty() ? "(base)" : part.name,
                              spell(file, part.type), part.rule});
    }
    if (seen.insert(next).second) result.push_back(std::move(next));
  };
  list(file.types[file.types.root]);
  std::ranges::for_each(file.types.types, list);
  return result;
}

std::string pad_left(const std::string& text, std::size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

std::string pad_right(std::string text, std::size_t width) {
  return text.append(width - std::min(width, text.size()), ' ');
}

/// The width of a column. One very long entry does not widen all the others.
template <class Rows, class Column>
std::size_t width_of(const Rows& rows, Column column) {
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, (row.*column).size());
  return std::min<std::size_t>(width, 40);
}

void print_type(const saved_file& file, const listed_type& type, std::ostream& out) {
  print(file, "\n" + type.name + ", " + to_string(type.size) + " bytes\n", out);
  const std::size_t name_width = width_of(type.members, &listed_member::name);
  const std::size_t type_width = width_of(type.members, &listed_member::type);
  for (const listed_member& member : type.members) {
    const std::string rest =
        member.rule.empty() ? member.type : pad_right(member.type, type_width) + "  " + member.rule;
    print(file,
          pad_left(to_string(member.offset), 6) + "  " + pad_right(member.name, name_width) + "  " +
              rest + "\n",
          out);
  }
}

void print_chart(const saved_file& file, std::ostream& out) {
  constexpr std::uint64_t longest_bar = 40;
  const std::vector<share> shares = shares_of(file);
  const std::uint64_t most = shares.front().bytes;
  const std::size_t name_width = width_of(shares, &share::member);
  print(file, "\nBytes per member\n", out);
  for (const share& next : shares) {
    std::array<char, 16> percent;
    std::snprintf(percent.data(), percent.size(), "%7.1f%%",
                  100.0 * next.bytes / file.arena.size());
    const std::string bar((longest_bar * next.bytes + most / 2) / most, '#');
    print(file,
          "  " + pad_right(next.member, name_width) + "  " +
              pad_left(to_string(next.bytes), to_string(most).size()) + percent.data() +
              (bar.empty() ? "" : "  " + bar) + "\n",
          out);
  }
}

/// Calls `write` on each item, with commas between.
template <class Items, class Write>
void print_list(const saved_file& file, const Items& items, std::ostream& out, Write write) {
  for (const auto& item : items) {
    if (&item != items.data()) print(file, ",", out);
    write(item);
  }
}

}  // namespace

void print_summary(const saved_file& file, std::ostream& out) {
  print(file, "Root     " + spell(file, file.types.root) + "\n", out);
  if (file.types.context) print(file, "Context  " + spell(file, *file.types.context) + "\n", out);
  print(file,
        "Arena    " + to_string(file.arena.size()) + " bytes, format version " +
            to_string(file.header.version) + "\nFile     " + to_string(file.size) +
            " bytes, checksum correct\n",
        out);
  for (const listed_type& type : list_types(file)) print_type(file, type, out);
  print_chart(file, out);
}

void print_summary_json(const saved_file& file, std::ostream& out) {
  const auto put = [&](const std::string& text) { print(file, text, out); };
  put(R"({"version":)" + to_string(file.header.version) + R"(,"file_bytes":)" +
      to_string(file.size) + R"(,"arena_bytes":)" + to_string(file.arena.size()) +
      R"(,"root_type":)" + name_json(spell(file, file.types.root)) + R"(,"types":[)");
  print_list(file, list_types(file), out, [&](const listed_type& type) {
    put(R"({"name":)" + name_json(type.name) + R"(,"size":)" + to_string(type.size) +
        R"(,"members":[)");
    print_list(file, type.members, out, [&](const listed_member& member) {
      put(R"({"name":)" + name_json(member.name) + R"(,"offset":)" + to_string(member.offset) +
          R"(,"type":)" + name_json(member.type) + R"(,"rule":)" + name_json(member.rule) + "}");
    });
    put("]}");
  });
  put(R"(],"bytes_per_member":{)");
  print_list(file, shares_of(file), out,
             [&](const share& next) { put(name_json(next.member) + ":" + to_string(next.bytes)); });
  put("}");
  const inspect_options everything{.member = {}, .json = true};
  if (file.types.context) {
    put(R"(,"context":)");
    print_value(file, context_of(file), everything, out);
  }
  put(R"(,"root":)");
  print_value(file, root_of(file), everything, out);
  put("}\n");
}

}  // namespace ferry::tool
