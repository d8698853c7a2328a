#include "bench/harness/group.h"

#include <ferry/cuda/buffer.h>
#include <ferry/cuda/device.h>
#include <malloc.h>

namespace bench {
namespace {

struct entry {
  const char* name;
  const char* title;
  void (*fill)(group&);
};

std::vector<entry>& registry() {
  static std::vector<entry> entries;
  return entries;
}

}  // namespace

void* data_of(const maker& make) {
  static maker latest;
  static std::shared_ptr<void> data;
  if (make != latest) {
    latest = nullptr;
    data = nullptr;
    ferry::release_caches();
    malloc_trim(0);  // Merges free chunks, so that new allocations come in order of address again.
    data = (*make)();
    latest = make;
  }
  return data.get();
}

registration::registration(const char* name, const char* title, void (*fill)(group&)) {
  registry().push_back({name, title, fill});
}

std::map<std::string, group> all_groups() {
  std::map<std::string, group> groups;
  for (const auto& [name, title, fill] : registry()) {
    group& filled = groups[name];
    filled.title = title;
    fill(filled);
    std::erase_if(filled.cells,
                  [](const cell& cell) { return cell.where.needs_gpu && !ferry::has_device(); });
  }
  return groups;
}

std::string& graph_file() {
  static std::string file;
  return file;
}

}  // namespace bench
