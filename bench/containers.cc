// Standard containers, beside careful one-thread code.

#include <map>
#include <string>
#include <unordered_map>

#include "bench/baselines/containers_by_hand.h"
#include "bench/baselines/nodes_by_hand.h"
#include "bench/ferry_ways.h"

namespace bench {
namespace {

using numbers = std::vector<std::uint32_t>;
using ordered = std::map<std::uint32_t, std::uint32_t>;
using unordered = std::unordered_map<std::uint32_t, std::uint32_t>;

void add_containers(group& group, int count) {
  add_round_trip<hand_rows<rows_workload<numbers>>>(
      group.workload("vectors", [=] { return rows_workload<numbers>(count, 16); }));
  add_round_trip<hand_rows<rows_workload<std::string>>>(
      group.workload("strings", [=] { return rows_workload<std::string>(count, 40); }));
  add_round_trip<hand_sorted_map<ordered>>(
      group.workload("map", [=] { return map_workload<ordered>(count); }));
  add_round_trip<hand_hash_table<unordered>>(
      group.workload("unordered", [=] { return map_workload<unordered>(count); }));
  add_round_trip<hand_graph<SharedNode>>(group.workload("shared_ptr", [=] {
    return nodes_workload<SharedNode>(shuffled(acyclic_graph(count, count)));
  }));
}

const registration small("containers-small", "100 elements",
                         [](group& group) { add_containers(group, 100); });
const registration large("containers-large", "a million elements",
                         [](group& group) { add_containers(group, 1'000'000); });

}  // namespace
}  // namespace bench
