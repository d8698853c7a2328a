#pragma once

#include <iosfwd>
#include <string_view>

#include "tools/ferry/inspect.h"
#include "tools/ferry/inspect_value.h"

namespace ferry::tool {

/// Writes text, and charges the file's budget for it.
void print(const saved_file& file, std::string_view text, std::ostream& out);

/// Writes a value and all that it leads to: as one line of JSON, or indented and abridged.
void print_value(const saved_file& file, const value& start, const inspect_options& options,
                 std::ostream& out);

}  // namespace ferry::tool
