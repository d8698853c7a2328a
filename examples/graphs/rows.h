#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace examples {

/// Opens a file for reading, or throws a ferry::error with the system's reason.
std::ifstream open_file(const std::filesystem::path& file);

/// The value of `text`, if all of it is a finite number that fits in a T.
template <class T>
std::optional<T> parse(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  T value{};
  const auto [end, status] = std::from_chars(text.begin(), text.end(), value);
  if (status == std::errc{} && end == text.end() && std::isfinite(value)) return value;
  if constexpr (std::is_integral_v<T>) {
    // NumPy saves 7 as 7.000e+00. A long number in that form may have been rounded.
    // And "7.000" may mean 7000.
    if (text.size() >= 4 && text[text.size() - 4] == '.') return std::nullopt;
    const std::optional<double> real = parse<double>(text);
    if (real && *real == std::trunc(*real) && std::abs(*real) < 1e9) return static_cast<T>(*real);
  }
  return std::nullopt;
}

/// Steps through the lines of a text table that hold data, and splits each into fields.
class Rows {
 public:
  /// Reads all of `text`. Errors call it `name`.
  Rows(std::istream& text, std::string name);
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;

  /// Moves to the next row, and returns whether there is one.
  bool next();

  /// The current row, less any empty fields at its end.
  const std::vector<std::string_view>& fields() const { return fields_; }

  /// The field in `column`, which must be there and be a T. Errors call it `what`.
  template <class T>
  T number(std::size_t column, std::string_view what) const {
    const auto value = column < fields_.size() ? parse<T>(fields_[column]) : std::nullopt;
    if (!value)
      reject(column, what, std::is_integral_v<T> ? "a whole number" : "a number like 1.5");
    return *value;
  }

  /// Like number(), for a whole number from 0 up.
  template <class T = int>
  T natural(std::size_t column, std::string_view what) const {
    const T value = number<T>(column, what);
    if (value < 0) reject(column, what, "a whole number from 0 up");
    return value;
  }

  /// Throws a ferry::error that names the current line.
  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const;

 private:
  [[noreturn]] void reject(std::size_t column, std::string_view what, const char* wanted) const;
  void split(std::string_view line);

  std::string name_;
  std::string text_;
  std::string_view rest_;
  std::size_t line_ = 0;
  std::vector<std::string_view> fields_;
};

}  // namespace examples
