#pragma once

#include <map>
#include <string>
#include <vector>

namespace ferry::tool {

/// The arguments of `ferry gen`.
struct gen_options {
  std::vector<std::string> schemas;
  std::vector<std::string> include_dirs;
  std::string output_dir;
  bool skip_includes = false;
};

/// The text of every header, by file name. Throws `ferry::error` for a faulty schema.
std::map<std::string, std::string> generate(const gen_options& options);

/// Generates the headers and then writes them, so that a faulty schema leaves no output.
void run_gen(const gen_options& options);

}  // namespace ferry::tool
