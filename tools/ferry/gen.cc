#include "tools/ferry/gen.h"

#include <ferry/format/error.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "tools/ferry/objects_header.h"
#include "tools/ferry/wire_header.h"

namespace ferry::tool {

namespace fs = std::filesystem;

std::map<std::string, std::string> generate(const gen_options& options) {
  // An included file may in turn name files that lie beside the schema that the user gave.
  std::vector<std::string> include_dirs = options.include_dirs;
  for (const fs::path path : options.schemas) include_dirs.push_back(path.parent_path().string());

  std::map<std::string, std::string> headers;
  std::map<std::string, fs::path> sources;
  std::vector<fs::path> pending(options.schemas.rbegin(), options.schemas.rend());
  while (!pending.empty()) {
    const schema_file schema(pending.back(), include_dirs);
    pending.pop_back();
    const std::string name = header_name(schema.path(), wire_suffix);
    if (const auto [earlier, is_new] = sources.emplace(name, schema.path()); !is_new) {
      if (fs::equivalent(earlier->second, schema.path())) continue;
      throw error(schema.path().string(), cat(earlier->second.string(), " also gives ", name),
                  "rename one of the two files");
    }
    headers[name] = wire_header(schema);
    headers[header_name(schema.path(), objects_suffix)] = objects_header(schema);
    if (options.skip_includes) continue;
    for (auto& file : schema.includes()) pending.push_back(std::move(file));
  }
  return headers;
}

void run_gen(const gen_options& options) {
  const auto headers = generate(options);
  const fs::path dir = options.output_dir;
  fs::create_directories(dir);

  // A full disk must not leave half a header either, so all are written before any is renamed.
  const auto draft = [&](const std::string& name) { return dir / (name + ".part"); };
  try {
    for (const auto& [name, text] : headers) {
      std::ofstream file(draft(name), std::ios::binary);
      if (!(file << text << std::flush)) {
        throw error((dir / name).string(), std::generic_category().message(errno),
                    "give -o a folder that can be written");
      }
    }
    for (const auto& [name, text] : headers) fs::rename(draft(name), dir / name);
  } catch (...) {
    std::error_code ignored;
    for (const auto& [name, text] : headers) fs::remove(draft(name), ignored);
    throw;
  }
}

}  // namespace ferry::tool
