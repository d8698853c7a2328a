#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string>

#include "examples/graphs/read.h"
#include "examples/graphs/rows.h"

namespace examples {
namespace {

/// Where the parts of an edge are in each row.
struct Columns {
  std::size_t count;
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight = std::nullopt;
};

/// A header starts with a word and has a second, so that an edge with one typo is not dropped.
bool is_header(const Rows& rows) {
  const auto is_word = [](std::string_view field) { return !parse<double>(field); };
  return is_word(rows.fields()[0]) && std::ranges::count_if(rows.fields(), is_word) >= 2;
}

std::optional<std::size_t> find_column(const Rows& header,
                                       std::initializer_list<std::string_view> names) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  for (std::size_t column = 0; column < header.fields().size(); ++column) {
    for (const std::string_view name : names) {
      if (std::ranges::equal(header.fields()[column], name, {}, lower, lower)) return column;
    }
  }
  return std::nullopt;
}

/// The columns of a header row that names the source and the target. Any other header must be
/// consistent with the usual order.
std::optional<Columns> columns_by_name(const Rows& header) {
  const auto source = find_column(header, {"source", "src", "from", "u", "node1"});
  const auto target =
      find_column(header, {"target", "dst", "dest", "destination", "to", "v", "node2"});
  const auto weight = find_column(header, {"weight", "weights", "wgt", "w", "value"});
  if (source && target) return Columns{header.fields().size(), *source, *target, weight};
  const bool starts_with_row_numbers = find_column(header, {"", "id", "index"}) == 0U;
  if (starts_with_row_numbers || source.value_or(0) != 0 || target.value_or(1) != 1 ||
      weight.value_or(2) != 2) {
    header.fail("the header does not say which columns hold the nodes",
                R"(name them "source" and "target")");
  }
  return std::nullopt;
}

Columns columns_by_position(const Rows& first_edge) {
  const std::size_t count = first_edge.fields().size();
  if (count == 2) return {count};
  if (count == 3) return {.count = count, .weight = 2};
  first_edge.fail("an edge has 2 or 3 columns, and this line has " + std::to_string(count),
                  "write \"source target\" or \"source target weight\", name those columns in a "
                  "header row, or start a comment with #");
}

/// Works out the columns, and leaves `rows` at the first edge.
Columns read_columns(Rows& rows) {
  std::optional<Columns> named;
  bool more = rows.next();
  if (more && is_header(rows)) {
    named = columns_by_name(rows);
    more = rows.next();
  }
  if (!more) rows.fail("the file has no edges", "write a line \"source target\" for each");
  return named ? *named : columns_by_position(rows);
}

}  // namespace

EdgeList read_edge_list(std::istream& text, const std::string& name) {
  Rows rows(text, name);
  const Columns columns = read_columns(rows);
  EdgeList list;
  std::vector<std::int64_t> ends;  // Each edge's source, then its target.
  do {
    if (rows.fields().size() > columns.count) {
      rows.fail(
          "this line has more than the " + std::to_string(columns.count) + " columns of the first",
          "give every line the same columns");
    }
    ends.push_back(rows.natural<std::int64_t>(columns.source, "the source node"));
    ends.push_back(rows.natural<std::int64_t>(columns.target, "the target node"));
    const double weight = columns.weight ? rows.number<double>(*columns.weight, "the weight") : 1;
    list.edges.push_back({0, 0, weight});
  } while (rows.next());

  list.ids = ends;
  std::ranges::sort(list.ids);
  list.ids.erase(std::unique(list.ids.begin(), list.ids.end()), list.ids.end());
  const auto node = [&](std::int64_t id) {
    return static_cast<int>(std::ranges::lower_bound(list.ids, id) - list.ids.begin());
  };
  for (std::size_t i = 0; i < list.edges.size(); ++i) {
    list.edges[i].source = node(ends[2 * i]);
    list.edges[i].target = node(ends[2 * i + 1]);
  }
  return list;
}

EdgeList read_edge_list(const std::filesystem::path& file) {
  std::ifstream text = open_file(file);
  return read_edge_list(text, file);
}

}  // namespace examples
