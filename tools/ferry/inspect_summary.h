#pragma once

#include <iosfwd>

#include "tools/ferry/inspect_file.h"

namespace ferry::tool {

/// Writes a file's sizes, its types, and a bar chart of the bytes that each member takes.
void print_summary(const saved_file& file, std::ostream& out);

/// The same as a JSON object, with the values of the context and the root.
void print_summary_json(const saved_file& file, std::ostream& out);

}  // namespace ferry::tool
