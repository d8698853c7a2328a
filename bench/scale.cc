// How Ferry's times grow at ten times each workload's size.

#include "bench/baselines/bins_by_hand.h"
#include "bench/baselines/nodes_by_hand.h"
#include "bench/ferry_ways.h"

namespace bench {
namespace {

template <class Hand>
void add_sizes(group& group, const char* name, auto make) {
  for (const int scale : {1, 10}) {
    const auto column = group.workload(name, [=] { return make(scale); });
    const char* size = scale == 1 ? "standard" : "tenfold";
    column.add("upload by hand", size, hand_upload<Hand>);
    column.add("upload", size, ferry_upload{});
    column.add("read-back", size, ferry_download{});
    column.add("open", size, ferry_open);
  }
}

const registration scale("scale", "ten times the size", [](group& group) {
  for (const bins_shape& shape : {medium, mesh, mesh_aged, histogram}) {
    add_sizes<hand_bins>(group, shape.name, [shape](int scale) { return shape.make(scale); });
  }
  add_sizes<hand_tree>(group, "tree", make_tree);
  for (const char* job : {"upload by hand", "upload", "read-back", "open"}) {
    group.ratios.push_back({job, "tenfold", "standard"});
  }
});

}  // namespace
}  // namespace bench
