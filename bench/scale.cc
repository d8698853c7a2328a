// How Ferry's times grow at ten times each workload's size.

#include <omp.h>

#include <vector>

#include "bench/baselines/tuned.h"
#include "bench/ferry_ways.h"

namespace bench {
namespace {

/// Pushes a workload out of the processor's caches, where only the smaller size would stay.
void evict() {
  static std::vector<char> other(std::size_t{1} << 30);
  constexpr std::size_t line = 64;
#pragma omp parallel for
  for (std::size_t i = 0; i < other.size(); i += line) ++other[i];
}

void add_sizes(group& group, const char* name, auto make) {
  for (const int scale : {1, 10}) {
    const auto column = group.workload(name, [=] { return make(scale); });
    const char* size = scale == 1 ? "standard" : "tenfold";
    column.add("upload by threaded hand", size, tuned_upload{omp_get_max_threads()});
    column.add("upload", size, ferry_upload{});
    column.add("read-back", size, ferry_download{});
    column.add("open", size, ferry_open{});
    if (scale != 1) continue;
    column.add("upload", "uncached", ferry_upload{.prepare = evict});
    column.add("read-back", "uncached", ferry_download{.prepare = evict});
    column.add("open", "uncached", ferry_open{evict});
  }
}

const registration scale("scale", "ten times the size", [](group& group) {
  for (const bins_shape& shape : {medium, mesh, mesh_aged, histogram}) {
    add_sizes(group, shape.name, [shape](int scale) { return shape.make(scale); });
  }
  add_sizes(group, "tree", make_tree);
  for (const char* job : {"upload by threaded hand", "upload", "read-back", "open"}) {
    for (const char* smaller : {"standard", "uncached"})
      group.ratios.push_back({job, "tenfold", smaller});
  }
});

}  // namespace
}  // namespace bench
