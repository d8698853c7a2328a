#include "tools/ferry/inspect_scalar.h"

#include <ferry/base/load.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>

namespace ferry::tool {
namespace {

using json = nlohmann::json;

/// The shortest digits that read back as the same number. JSON has none for NaN and infinity.
template <class Number>
void digits(std::span<const std::byte> bytes, std::string& out) {
  const auto number = detail::load<Number>(bytes.data());
  const bool is_quoted = !std::isfinite(number);
  std::array<char, 32> text;
  if (is_quoted) out += '"';
  out.append(text.data(), std::to_chars(text.begin(), text.end(), number).ptr - text.data());
  if (is_quoted) out += '"';
}

void truth(std::span<const std::byte> bytes, std::string& out) {
  out += bytes[0] != std::byte{0} ? "true" : "false";
}

void nothing(std::span<const std::byte>, std::string& out) { out += "null"; }

void hexadecimal(std::span<const std::byte> bytes, std::string& out) {
  constexpr std::string_view hex = "0123456789abcdef";
  out += '"';
  for (const std::byte next : bytes) {
    out += hex[std::to_integer<int>(next) / 16];
    out += hex[std::to_integer<int>(next) % 16];
  }
  out += '"';
}

struct number_format {
  std::string_view name;
  std::size_t size;
  scalar_writer write;
};

constexpr number_format number_formats[] = {{"i32", 4, digits<std::int32_t>},
                                            {"f32", 4, digits<float>},
                                            {"u32", 4, digits<std::uint32_t>},
                                            {"f64", 8, digits<double>},
                                            {"i64", 8, digits<std::int64_t>},
                                            {"u64", 8, digits<std::uint64_t>},
                                            {"i16", 2, digits<std::int16_t>},
                                            {"u16", 2, digits<std::uint16_t>},
                                            {"i8", 1, digits<std::int8_t>},
                                            {"u8", 1, digits<std::uint8_t>},
                                            {"c8", 1, digits<std::uint8_t>},
                                            {"c32", 4, digits<std::uint32_t>},
                                            {"bool", 1, truth}};

}  // namespace

scalar_writer writer_of(const detail::type_entry& type) {
  for (const number_format& format : number_formats) {
    if (format.size == type.size && format.name == type.name) return format.write;
  }
  return type.name == "skipped" ? nothing : hexadecimal;
}

std::optional<std::string> text_json(std::string_view text) {
  const json string = text;
  std::string kept = string.dump(-1, ' ', false, json::error_handler_t::ignore);
  return kept == name_json(text) ? std::optional(std::move(kept)) : std::nullopt;
}

std::string name_json(std::string_view name) {
  return json(name).dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace ferry::tool
