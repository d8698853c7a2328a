// What a program does every time step: sending again, sending a part, and sending in waves.

#include <omp.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "bench/baselines/bins_by_hand.h"
#include "bench/baselines/tuned.h"
#include "bench/ferry_ways.h"

namespace bench {
namespace {

/// A table, and one array that is a hundredth of all the bytes.
struct Model {
  Table table;
  std::vector<std::uint32_t> forces;
};
FERRY_DESCRIBE(Model, table, forces);

/// Writes the items into the pinned copy of an arena that has other ones, and times only the send.
void resend(meter& meter, bins_workload& data) {
  const auto original = ferry::pack(data.root);
  data.scramble();
  auto on_device = ferry::upload(data.root);
  original.unpack(data.root);
  auto& pinned = *on_device.host();
  for (int i = 0; i < data.root.size; ++i) {
    std::copy_n(data.root.bins[i].items, data.root.bins[i].count, pinned.bins[i].items.get());
  }
  meter.time([&] { on_device.send(); });
  check_arena(meter, data, on_device);
}

void update_one_member(meter& meter, bins_workload& data) {
  Model model{data.root, std::vector<std::uint32_t>(data.bytes / 99 / sizeof(std::uint32_t))};
  auto on_device = ferry::upload(model);
  std::iota(model.forces.begin(), model.forces.end(), 1);
  meter.time([&] { on_device.update(model, ferry::only(model.forces)); });
  const auto arena = on_device.download();
  meter.expect(std::ranges::equal(arena.root()->forces, model.forces));
}

void upload_in_waves(meter& meter, bins_workload& data) {
  meter.time([&] { const auto on_device = ferry::upload(data.root, ferry::overlap{}); });
  auto on_device = ferry::upload(data.root, ferry::overlap{});
  check_arena(meter, data, on_device);
}

const registration steps("steps", "sending the same shape again", [](group& group) {
  for (const bins_shape& shape : {mesh, mesh_aged, histogram}) {
    const auto column = group.workload(shape.name, shape);
    column.add("send", "floor", floor_up<hand_bins>, on_gpu);
    column.add("send", "threaded hand", tuned_upload{omp_get_max_threads()}, on_gpu);
    column.add("send", "edited in place", resend, on_gpu);
    column.add("send", "update", ferry_update, on_gpu);
    column.add("send", "update of 1%", update_one_member, on_gpu);
    column.add("send", "upload", ferry_upload{}, on_gpu);
    column.add("send", "upload with overlap", upload_in_waves, on_gpu);
  }
  group.ratios = {{"send", "edited in place", "floor"},
                  {"send", "threaded hand", "edited in place"},
                  {"send", "update", "threaded hand"},
                  {"send", "update of 1%", "update"},
                  {"send", "upload with overlap", "floor"}};
});

struct List {
  std::vector<std::uint32_t> items;
};
struct Room {
  int capacity;
};
FERRY_DESCRIBE(List, (items, ferry::capacity(context.capacity)));

/// 256 MiB of capacity, of which a thirty-second is filled.
struct lists_workload {
  int count;
  int capacity = (64 << 20) / count;
  std::vector<List> lists =
      std::vector<List>(count, {std::vector<std::uint32_t>(capacity / 32, 7)});
};

/// A queued download cannot look at the sizes first, and so copies the whole capacity.
void fetch_lists(meter& meter, lists_workload& data, bool is_queued) {
  auto on_device = ferry::upload(data.lists, ferry::options{.context = Room{data.capacity}});
  (*on_device.host())[data.count - 1].items.back() = 0;
  meter.time([&] {
    is_queued ? on_device.download_async(nullptr) : on_device.fetch();
    on_device.host();
  });
  meter.expect((*on_device.host())[data.count - 1].items.back() == 7);
}

const registration capacity(
    "steps-capacity", "256 MiB of lists that are 3% full", [](group& group) {
      for (const int count : {1 << 10, 1 << 14, 1 << 18}) {
        const auto column =
            group.workload(std::to_string(count) + " lists", [=] { return lists_workload{count}; });
        column.add(
            "fetch", "the capacity",
            [](meter& meter, auto& data) { fetch_lists(meter, data, true); }, on_gpu);
        column.add(
            "fetch", "what is filled",
            [](meter& meter, auto& data) { fetch_lists(meter, data, false); }, on_gpu);
      }
    });

}  // namespace
}  // namespace bench
