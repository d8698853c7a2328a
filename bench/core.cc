// The six standard workloads, in every way.

#include <omp.h>

#include <chrono>
#include <thread>
#include <utility>

#include "bench/baselines/bins_by_hand.h"
#include "bench/baselines/copy_per_array.h"
#include "bench/baselines/flatbuffers.h"
#include "bench/baselines/nodes_by_hand.h"
#include "bench/baselines/tuned.h"
#include "bench/ferry_ways.h"

namespace bench {
namespace {

/// Long enough for a pool's threads to fall asleep.
void stay_idle() { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }

/// Flattens the workload with its first and last blocks made the same.
void flatten_with_overlap(bins_workload& data, int threads, overlap_check& overlaps) {
  Bin& last = data.root.bins[data.root.size - 1];
  const Bin saved = std::exchange(last, data.root.bins[0]);
  threaded_bins(data, threads, false, &overlaps).flatten(staging(room_for(data)));
  last = saved;
}

void flatten_with_overlap(tree_workload& data, int threads, overlap_check& overlaps) {
  Node* first = &data.root;
  Node* last = &data.root;
  while (first->left || first->right) first = first->left ? first->left : first->right;
  while (last->right) last = last->right;
  last->right = first;
  threaded_tree(data, threads, &overlaps).flatten(staging(room_for(data)));
  last->right = nullptr;
}

constexpr auto checked_upload = [](meter& meter, auto& data) {
  const int threads = omp_get_max_threads();
  overlap_check overlaps(threads);
  tuned_upload{.threads = threads, .overlaps = &overlaps}(meter, data);
  meter.expect(!overlaps.found(), "an overlap was found where there is none");
  flatten_with_overlap(data, threads, overlaps);
  meter.expect(overlaps.found(), "an overlap was missed");
};

/// The rows that every workload has, after its own baselines.
template <class Hand, class Data>
void add_common_rows(const column<Data>& column) {
  const int threads = omp_get_max_threads();
  column.add("upload", "tuned hand, 1 thread", tuned_upload{1});
  column.add("upload", "threaded hand", tuned_upload{threads});
  column.add("upload", "threaded hand, bitmap", checked_upload);
  column.add("upload", "floor", floor_up<Hand>, on_gpu);
  column.add("upload", "Ferry", ferry_upload{});
  column.add("upload", "Ferry, 1 thread", ferry_upload{1});
  column.add("upload", "Ferry, native", ferry_upload_native, on_gpu);
  column.add("upload", "Ferry, update", ferry_update, on_gpu);

  column.add("read-back", "hand", hand_read_back<Hand>);
  column.add("read-back", "threaded hand", tuned_read_back{threads});
  column.add("read-back", "floor", floor_down<Hand>, on_gpu);
  column.add("read-back", "Ferry", ferry_download{});
  column.add("read-back", "Ferry, 1 thread", ferry_download{1});

  if (!ferry::has_device()) return;  // The rows above are then the same as those below.
  column.add("pack", "hand", hand_pack<Hand>);
  column.add("pack", "Ferry", ferry_pack{});
  column.add("pack", "Ferry, 1 thread", ferry_pack{1});
  column.add("unpack", "hand", hand_unpack<Hand>);
  column.add("unpack", "Ferry", ferry_unpack{});
  column.add("unpack", "Ferry, 1 thread", ferry_unpack{1});
}

void add_idle_rows(const column<bins_workload>& column) {
  const char* job = "upload after 30 ms idle";
  column.add(job, "hand", [](meter& meter, bins_workload& data) {
    time_upload(meter, data, hand_bins(data), stay_idle);
  });
  column.add(job, "threaded hand", tuned_upload{omp_get_max_threads(), stay_idle});
  column.add(job, "Ferry", ferry_upload{.prepare = stay_idle});
}

const registration core("core", "the standard workloads", [](group& group) {
  for (const bins_shape* shape : {&tiny, &medium, &mesh, &mesh_aged, &histogram}) {
    const auto column = group.workload(shape->name, *shape);
    column.add("upload", "hand", hand_upload<hand_bins>);
    if (shape->count <= medium.count) {  // A million calls would take minutes.
      column.add("upload", "cudaMalloc per member", time_copy_per_member, on_gpu);
#if CUDART_VERSION >= 12080
      column.add("upload", "cudaMemcpyBatchAsync", time_batched_copy, on_gpu);
#endif
    }
    column.add("upload", "FlatBuffers builder", time_flatbuffers_upload);
    add_common_rows<hand_bins>(column);
    if (shape == &medium) add_idle_rows(column);
  }
  const auto tree = group.workload("tree", [] { return make_tree(); });
  tree.add("upload", "hand", hand_upload<hand_tree>);
  tree.add("upload", "hand, unordered_map", hand_upload<hand_tree_with_map>);
  add_common_rows<hand_tree>(tree);

  group.ratios = {{"upload", "Ferry", "threaded hand"},
                  {"upload", "Ferry", "floor"},
                  {"read-back", "Ferry", "threaded hand"}};
});

}  // namespace
}  // namespace bench
