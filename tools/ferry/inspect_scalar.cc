#include "tools/ferry/inspect_scalar.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>

namespace ferry::tool {
namespace {

using json = nlohmann::json;

/// The shortest digits that read back as the same number. JSON has none for NaN and infinity.
template <class Number>
std::string digits(const std::byte* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof(number));
  std::array<char, 32> buffer;
  const std::string text(buffer.data(),
                         std::to_chars(buffer.data(), buffer.data() + buffer.size(), number).ptr);
  return std::isfinite(static_cast<double>(number)) ? text : '"' + text + '"';
}

std::string truth(const std::byte* bytes) { return *bytes != std::byte{0} ? "true" : "false"; }

struct number_format {
  std::string_view name;
  std::size_t size;
  std::string (*write)(const std::byte*);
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

std::string scalar_json(const detail::type_entry& type, std::span<const std::byte> bytes) {
  for (const number_format& format : number_formats) {
    if (format.size == bytes.size() && format.name == type.name) return format.write(bytes.data());
  }
  if (type.name == "skipped") return "null";
  constexpr std::string_view hex = "0123456789abcdef";
  std::string text = "\"";
  for (const std::byte next : bytes) {
    text += {hex[std::to_integer<int>(next) / 16], hex[std::to_integer<int>(next) % 16]};
  }
  return text + '"';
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
