#include "tools/ferry/inspect_summary.h"

#include <algorithm>
#include <format>
#include <set>
#include <string>
#include <vector>

#include "tools/ferry/inspect_print.h"
#include "tools/ferry/inspect_scalar.h"
#include "tools/ferry/inspect_shares.h"

namespace ferry::tool {
namespace {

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

/// The width of a column. One very long entry does not widen all the others.
template <class Rows, class Column>
std::size_t width_of(const Rows& rows, Column column) {
  std::size_t width = 0;
  for (const auto& row : rows) width = std::max(width, (row.*column).size());
  return std::min<std::size_t>(width, 40);
}

void print_type(const saved_file& file, const listed_type& type, std::ostream& out) {
  print(file, std::format("\n{}, {} bytes\n", type.name, type.size), out);
  const std::size_t name_width = width_of(type.members, &listed_member::name);
  const std::size_t type_width = width_of(type.members, &listed_member::type);
  for (const auto& [offset, name, its_type, rule] : type.members) {
    const std::string rest =
        rule.empty() ? its_type : std::format("{:{}}  {}", its_type, type_width, rule);
    print(file, std::format("{:6}  {:{}}  {}\n", offset, name, name_width, rest), out);
  }
}

void print_chart(const saved_file& file, std::ostream& out) {
  constexpr std::uint64_t longest_bar = 40;
  const std::vector<share> shares = shares_of(file);
  const std::uint64_t most = shares.front().bytes;
  const std::size_t name_width = width_of(shares, &share::member);
  print(file, "\nBytes per member\n", out);
  for (const share& next : shares) {
    const std::string bar((longest_bar * next.bytes + most / 2) / most, '#');
    print(file,
          std::format("  {:{}}  {:{}}{:7.1f}%{}\n", next.member, name_width, next.bytes,
                      std::formatted_size("{}", most), 100.0 * next.bytes / file.arena.size(),
                      bar.empty() ? "" : "  " + bar),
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
        std::format("Arena    {} bytes, format version {}\nFile     {} bytes, checksum correct\n",
                    file.arena.size(), file.header.version, file.size),
        out);
  for (const listed_type& type : list_types(file)) print_type(file, type, out);
  print_chart(file, out);
}

void print_summary_json(const saved_file& file, std::ostream& out) {
  const auto put = [&](const std::string& text) { print(file, text, out); };
  put(std::format(R"({{"version":{},"file_bytes":{},"arena_bytes":{},"root_type":{},"types":[)",
                  file.header.version, file.size, file.arena.size(),
                  name_json(spell(file, file.types.root))));
  print_list(file, list_types(file), out, [&](const listed_type& type) {
    put(std::format(R"({{"name":{},"size":{},"members":[)", name_json(type.name), type.size));
    print_list(file, type.members, out, [&](const listed_member& member) {
      put(std::format(R"({{"name":{},"offset":{},"type":{},"rule":{}}})", name_json(member.name),
                      member.offset, name_json(member.type), name_json(member.rule)));
    });
    put("]}");
  });
  put(R"(],"bytes_per_member":{)");
  print_list(file, shares_of(file), out, [&](const share& next) {
    put(std::format("{}:{}", name_json(next.member), next.bytes));
  });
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
