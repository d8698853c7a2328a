// The first upload in a process whose CUDA context exists: its time and its peak memory.

#include <ferry/cuda/check.h>
#include <malloc.h>

#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>

#include "bench/baselines/bins_by_hand.h"
#include "bench/baselines/copy_per_array.h"
#include "bench/ferry_ways.h"

namespace bench {
namespace {

using ferry::detail::check;

/// Also makes one small copy, so that no way pays for the runtime's own lazy set-up.
void start_cuda() {
  const int value = 0;
  device_copies().add(&value, 1);
  check(cudaDeviceSynchronize(), "starting CUDA");
}

/// The process ends after this, which frees the buffers.
template <bool Pinned>
void first_by_hand(meter& meter, bins_workload& data) {
  start_cuda();
  const hand_bins way(data);
  mirror buffer{};
  meter.record(seconds_of([&] {
    check(cudaMalloc(reinterpret_cast<void**>(&buffer.device), data.bytes), "allocating");
    if constexpr (Pinned) {
      check(cudaMallocHost(reinterpret_cast<void**>(&buffer.host), data.bytes), "pinning");
    } else {
      buffer.host = new std::byte[data.bytes];
    }
    copy_bytes(buffer.device, buffer.host, way.flatten(buffer), cudaMemcpyHostToDevice);
    check(cudaDeviceSynchronize(), "waiting for a copy");
  }));
  auto copy = fetch_array(buffer.device, data.bytes);
  meter.expect(way.digest({copy.data(), buffer.device}) == data.expected);
}

void first_by_ferry(meter& meter, bins_workload& data) {
  start_cuda();
  std::optional<ferry::device_arena<Table>> on_device;
  meter.record(seconds_of([&] { on_device.emplace(ferry::upload(data.root)); }));
  check_arena(meter, data, *on_device);
}

/// A figure of /proc/self/status, in bytes.
double memory_status(const std::string& name) {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == name && status >> kibibytes) return kibibytes * 1024;
  }
  throw std::runtime_error("this system does not report " + name);
}

/// Records how far `make` raises the resident memory beyond one arena, as a share of the arena.
auto record_peak(meter& meter, auto make) {
  malloc_trim(0);  // Free memory that stayed resident would hide allocations.
  if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush)) {
    throw std::runtime_error("this system cannot reset a process's peak memory");
  }
  const double before = memory_status("VmRSS:");
  auto arena = make();
  meter.record(100 * ((memory_status("VmHWM:") - before) / arena.stats().bytes - 1), "%");
  return arena;
}

constexpr auto peak_memory = [](meter& meter, auto& data) {
  if (ferry::has_device()) {
    start_cuda();
    auto on_device = record_peak(meter, [&] { return ferry::upload(data.root); });
    check_arena(meter, data, on_device);
  } else {
    const auto arena = record_peak(meter, [&] { return ferry::pack(data.root); });
    meter.expect(data.digest(*arena.root()) == data.expected);
  }
};

const registration first("first", "the first upload in a process", [](group& group) {
  constexpr placement fresh{.needs_gpu = true, .fresh_processes = 3};
  const auto column = group.workload(histogram.name, histogram);
  column.add("upload", "hand, pinned", first_by_hand<true>, fresh);
  column.add("upload", "hand, pageable", first_by_hand<false>, fresh);
  column.add("upload", "Ferry", first_by_ferry, fresh);
  group.ratios = {{"upload", "hand, pageable", "Ferry"}};
});

const registration memory("memory", "peak beyond the objects and one arena", [](group& group) {
  const auto add = [&](const char* name, const char* size, auto make) {
    group.workload(name, make).add("upload", size, peak_memory, {.fresh_processes = 1});
  };
  for (const bins_shape& shape : {mesh, mesh_aged, histogram}) add(shape.name, "standard", shape);
  add("tree", "standard", [] { return make_tree(); });
  add(mesh_aged.name, "tenfold", [] { return mesh_aged.make(10); });
  add("tree", "tenfold", [] { return make_tree(10); });
});

}  // namespace
}  // namespace bench
