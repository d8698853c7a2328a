#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>

namespace ferry::tool {

struct inspect_options {
  std::optional<std::string> member;  ///< The path whose values to show, in place of a summary.
  bool json = false;
  std::uint64_t limit = 10;  ///< The most elements of an array to show. JSON has all.
  unsigned depth = 6;        ///< The most levels to show. JSON has all.
};

/// Describes the bytes of a saved file, which start at a multiple of 4096. They need not be
/// trusted: time, memory and output are linear in their size. Throws ferry::error.
void inspect(std::span<const std::byte> file, const inspect_options& options, std::ostream& out);

/// `ferry inspect`: the same for the file at `path`, on standard output.
void run_inspect(const std::string& path, const inspect_options& options);

}  // namespace ferry::tool
