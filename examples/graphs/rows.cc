#include "examples/graphs/rows.h"

#include <ferry/format/error.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <iterator>
#include <system_error>
#include <utility>

namespace examples {
namespace {

constexpr std::string_view blanks = " \t";

std::string_view trim(std::string_view text, std::string_view unwanted) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

/// Removes and returns what comes before the first of `stops`, which stays.
std::string_view take_until(std::string_view& text, std::string_view stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(taken.size());
  return taken;
}

/// A line has one kind of separator, so that a decimal comma never splits "1;2;0,5" in four.
std::string_view separators_of(std::string_view line) {
  if (line.contains(';')) return ";";
  if (line.contains(',') && !line.contains('\t')) {
    return ",";
  }
  return blanks;
}

/// A percentage and a spreadsheet's mark for a failed formula are bad data, not comments.
std::string_view without_comment(std::string_view line) {
  const std::string_view data = line.substr(0, line.find_first_of("#%"));
  const std::string_view comment = line.substr(data.size());
  for (const char* mark : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
    if (comment.starts_with(mark)) return line;
  }
  const bool is_percentage = comment.starts_with('%') && !data.empty() &&
                             std::isdigit(static_cast<unsigned char>(data.back())) != 0;
  return is_percentage ? line : data;
}

}  // namespace

std::ifstream open_file(const std::filesystem::path& file) {
  if (std::filesystem::is_directory(file)) throw ferry::error(file, "is a folder", "name a file");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw ferry::error(file, std::generic_category().message(errno), "check the path");
  return stream;
}

Rows::Rows(std::istream& text, std::string name)
    : name_(std::move(name)), text_(std::istreambuf_iterator<char>(text), {}), rest_(text_) {
  if (rest_.contains('\0')) {
    fail("the file is binary, compressed or UTF-16", "save it as plain UTF-8 text");
  }
  if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);  // A byte-order mark.
  if (rest_.starts_with("%%MatrixMarket")) {  // Its line of sizes would pass for an edge.
    fail("this is a Matrix Market file", "delete its first line and its line of sizes");
  }
}

bool Rows::next() {
  fields_.clear();
  while (fields_.empty() && !rest_.empty()) {
    const std::string_view line = take_until(rest_, "\r\n");
    if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
    ++line_;
    split(without_comment(line));
  }
  return !fields_.empty();
}

void Rows::split(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t,;") + 1);
  const std::string_view separators = separators_of(trim(line, blanks));
  while (!line.empty()) {
    const std::string_view field = take_until(line, separators);
    if (!field.empty() || separators != blanks) fields_.push_back(trim(field, " \t\""));
    if (!line.empty()) line.remove_prefix(1);
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
}

void Rows::fail(const std::string& cause, const std::string& remedy) const {
  throw ferry::error(name_ + ':' + std::to_string(std::max<std::size_t>(line_, 1)), cause, remedy);
}

void Rows::reject(std::size_t column, std::string_view what, const char* wanted) const {
  const bool missing = column >= fields_.size() || fields_[column].empty();
  const std::string found = missing ? "missing" : '"' + std::string(fields_[column]) + '"';
  fail(std::string(what) + " is " + found,
       "write " + std::string(wanted) + " in column " + std::to_string(column + 1));
}

}  // namespace examples
