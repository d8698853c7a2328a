#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tools/ferry/inspect_file.h"

// Finds the way through the values of a saved file.

namespace ferry::tool {

/// One object in the arena, or a row of them.
struct value {
  std::uint32_t type = 0;
  std::uint64_t offset = 0;
  std::uint64_t first_block = 0;            ///< The block of the first slot inside it.
  std::optional<std::uint64_t> count = {};  ///< Set for a row, whose elements are of `type`.
};

value root_of(const saved_file& file);

/// Only if the file has one.
value context_of(const saved_file& file);

/// The elements of a fixed-size array, and any other value as it is.
value unwrap_array(const saved_file& file, const value& at);

value element_of(const saved_file& file, const value& row, std::uint64_t index);

/// What a block holds. Not for null or a cursor.
value contents_of(const saved_file& file, const block& target);

/// The value at a member path such as "points[7].xyz". Throws ferry::error if there is none.
value find_value(const saved_file& file, std::string_view path);

/// A member path that leads to a block. For a deep one it is "@" and the block's number, because
/// full paths along a list would take quadratic space.
std::string path_to(const saved_file& file, std::uint32_t number);

/// The same for what a block repeats: an earlier one, or one of its elements.
std::string path_to_original(const saved_file& file, const block& target);

}  // namespace ferry::tool
