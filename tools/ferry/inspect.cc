#include "tools/ferry/inspect.h"

#include <ferry/file/mapping.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "tools/ferry/inspect_print.h"
#include "tools/ferry/inspect_summary.h"

namespace ferry::tool {

void inspect(std::span<const std::byte> file, const inspect_options& options, std::ostream& out) {
  const saved_file saved(file);
  if (options.member) {
    print_value(saved, find_value(saved, *options.member), options, out);
    out << '\n';
  } else if (options.json) {
    print_summary_json(saved, out);
  } else {
    print_summary(saved, out);
  }
}

void run_inspect(const std::string& path, const inspect_options& options) {
  // `bazel run` starts programs in its own folder, but paths are relative to the user's.
  const char* const folder = std::getenv("BUILD_WORKING_DIRECTORY");
  const detail::mapping file(std::filesystem::path(folder != nullptr ? folder : "") / path);
  std::ios::sync_with_stdio(false);
  try {
    inspect(file.bytes(), options, std::cout);
  } catch (const error& cause) {
    throw error(path + ": " + cause.what());
  }
  if (!std::cout.flush()) throw error("standard output", "cannot write", "check the free space");
}

}  // namespace ferry::tool
