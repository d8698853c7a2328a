#pragma once

#include <ferry/file/catalog.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// The JSON of values that have no parts.

namespace ferry::tool {

/// Appends a number or a bool. Other bytes are a string of hexadecimal digits, in memory order.
using scalar_writer = void (*)(std::span<const std::byte> bytes, std::string& out);
scalar_writer writer_of(const detail::type_entry& type);

/// A string, or nothing if `text` is not UTF-8.
std::optional<std::string> text_json(std::string_view text);

/// A string, with U+FFFD for what is not UTF-8.
std::string name_json(std::string_view name);

}  // namespace ferry::tool
