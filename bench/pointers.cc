// Structs that point at each other, beside one-thread code that knows where each pointer leads.

#include "bench/workloads/pointers.h"

#include "bench/baselines/pointers_by_hand.h"
#include "bench/ferry_ways.h"

namespace bench {

namespace {

const registration pointers("pointers", "250,000 to 500,000 pointers", [](group& group) {
  add_round_trip<hand_edges>(group.workload("half-edges", [] { return edges_workload(83'000); }));
  add_round_trip<hand_adjacency>(
      group.workload("adjacency", [] { return adjacency_workload(62'000); }));
  add_round_trip<hand_scene>(group.workload("materials", [] { return scene_workload(250'000); }));
  add_round_trip<hand_buckets>(group.workload("buckets", [] { return buckets_workload(250'000); }));
});

}  // namespace
}  // namespace bench
