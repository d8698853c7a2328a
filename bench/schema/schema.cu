// FlatBuffers on the GPU: reading them in place, and getting them there. Every way is checked by a
// kernel that sums each bin of what arrived.

#include <ferry/cuda.h>
#include <ferry/schema/cuda.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "bench/harness/group.h"
#include "bench/schema/by_hand.h"

namespace bench {
namespace {

using ferry::detail::check;
using schemas::wire::Histogram;
using workload = histogram_workload;

__device__ raw_bin bin_of(const raw_bin* bins, unsigned i) { return bins[i]; }

/// The histogram as a C struct.
struct raw_histogram {
  const raw_bin* bins;
};

__device__ raw_bin bin_of(const raw_histogram* histogram, unsigned i) { return histogram->bins[i]; }

__device__ raw_bin bin_of(const Histogram* histogram, unsigned i) {
  const auto* items = histogram->bins()->Get(i)->items();
  return {items->data(), items->size()};
}

__device__ raw_bin bin_of(const ferry::flat<schemas::HistogramT>* histogram, unsigned i) {
  const auto& items = histogram->bins[i]->items;
  return {items.data(), static_cast<std::uint32_t>(items.size())};
}

/// Sums each bin, with `Lanes` threads for each.
template <unsigned Lanes, class Root>
__global__ void sum_bins(const Root* root, unsigned count, std::uint32_t* sums) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread / Lanes >= count) return;
  const raw_bin bin = bin_of(root, thread / Lanes);
  std::uint32_t sum = 0;
  for (unsigned k = thread % Lanes; k < bin.count; k += Lanes) sum += bin.items[k];
  for (unsigned gap = Lanes / 2; gap > 0; gap /= 2) sum += __shfl_down_sync(~0U, sum, gap);
  if (thread % Lanes == 0) sums[thread / Lanes] = sum;
}

class summer {
 public:
  explicit summer(const workload& data) : expected_(data.sums), sums_(bytes()) {}

  template <unsigned Lanes, class Root>
  void run(const Root* root, int launches) const {
    constexpr unsigned block = 256;
    const auto count = static_cast<unsigned>(expected_.size());
    auto* sums = reinterpret_cast<std::uint32_t*>(sums_.device);
    for (int i = 0; i < launches; ++i) {
      sum_bins<Lanes><<<(count * Lanes + block - 1) / block, block>>>(root, count, sums);
    }
    check(cudaGetLastError(), "launching a kernel");
    check(cudaDeviceSynchronize(), "running a kernel");
  }

  bool is_right() const {
    sums_.fetch(bytes());
    return std::equal(expected_.begin(), expected_.end(), sums_.at<std::uint32_t>());
  }

 private:
  std::size_t bytes() const { return expected_.size() * sizeof(std::uint32_t); }

  const std::vector<std::uint32_t>& expected_;
  staging sums_;
};

/// Times launches in bursts, so that the cost of starting one is hidden.
template <unsigned Lanes>
void time_sums(meter& meter, const workload& data, const auto* root) {
  constexpr int burst = 10;
  const summer sums(data);
  meter.sample([&] { return seconds_of([&] { sums.run<Lanes>(root, burst); }) / burst; });
  meter.expect(sums.is_right());
}

template <class Root>
void expect_arrived(meter& meter, const workload& data, const Root* root) {
  const summer sums(data);
  sums.run<1>(root, 1);
  meter.expect(sums.is_right());
}

const raw_bin* bins_in(const staging& memory) {
  return reinterpret_cast<const raw_bin*>(memory.device);
}

template <unsigned Lanes>
void add_reads(const column<workload>& column) {
  const auto add = [&](const char* way, auto run) { column.add("sum each", way, run, on_gpu); };
  add("raw pointers", [](meter& meter, workload& data) {
    const staging memory(room_for_bins(data.buffer.size()));
    memory.send(flatten(memory, data.objects));
    time_sums<Lanes>(meter, data, bins_in(memory));
  });
  add("raw, from the root", [](meter& meter, workload& data) {
    const staging memory(room_for_bins(data.buffer.size()));
    const staging root(sizeof(raw_histogram));
    memory.send(flatten(memory, data.objects));
    *root.at<raw_histogram>() = {bins_in(memory)};
    root.send(sizeof(raw_histogram));
    time_sums<Lanes>(meter, data, root.to_device(root.at<raw_histogram>()));
  });
  add("wire", [](meter& meter, workload& data) {
    const auto on_device = ferry::upload_wire<Histogram>(data.buffer);
    time_sums<Lanes>(meter, data, on_device.root());
  });
}

/// Times an upload together with the destruction of its result.
void time_ferry(meter& meter, const workload& data, auto upload) {
  meter.time([&] { upload(); });
  auto on_device = upload();
  expect_arrived(meter, data, on_device.root());
}

/// Times a function that flattens into pinned memory, and the copy.
void time_flatten(meter& meter, const workload& data, auto flatten_into) {
  const staging memory(room_for_bins(data.buffer.size()));
  meter.time([&] { memory.send(flatten_into(memory)); });
  expect_arrived(meter, data, bins_in(memory));
}

/// The hand-written ways trust the buffer. Ferry verifies it, unless the way says otherwise.
void add_buffer_uploads(const column<workload>& column) {
  const auto add = [&](const char* way, auto run) { column.add("buffer", way, run, on_gpu); };
  add("UnPack and flatten", [](meter& meter, workload& data) {
    time_flatten(meter, data, [&](const mirror& to) {
      return flatten(to, *schemas::UnPackHistogram(data.buffer.data()));
    });
  });
  add("flatten from accessors", [](meter& meter, workload& data) {
    time_flatten(meter, data, [&](const mirror& to) {
      return flatten(to, *schemas::GetHistogram(data.buffer.data()));
    });
  });
  const auto add_ferry = [&](const char* way, const ferry::wire_options& options) {
    add(way, [=](meter& meter, workload& data) {
      time_ferry(meter, data, [&] { return ferry::upload_wire<Histogram>(data.buffer, options); });
    });
  };
  add_ferry("Ferry", {});
  add_ferry("Ferry, 1 thread", {.threads = 1});
  add_ferry("Ferry, unverified", {.verify = false});
}

void add_object_uploads(const column<workload>& column) {
  const auto add = [&](const char* way, auto run) { column.add("objects", way, run, on_gpu); };
  add("Pack and copy", [](meter& meter, workload& data) {
    const std::size_t capacity = (2 * data.buffer.size() + 4096) & ~std::size_t{15};
    const staging memory(capacity);
    staging_allocator allocator(memory, capacity);
    flatbuffers::FlatBufferBuilder builder(capacity, &allocator);
    meter.time([&] {
      builder.Clear();
      pack(builder, data.objects);
      memory.send(builder.GetSize(), capacity - builder.GetSize());
    });
    const auto* root = schemas::wire::GetHistogram(builder.GetBufferPointer());
    expect_arrived(meter, data, memory.to_device(root));
  });
  for (const unsigned threads : {0, 1}) {
    add(threads == 0 ? "Ferry" : "Ferry, 1 thread", [=](meter& meter, workload& data) {
      const ferry::options options{.threads = threads};
      time_ferry(meter, data, [&] { return ferry::upload(data.objects, options); });
    });
  }
}

const registration reads(
    "wire-reads", "reading 8 Mi tables of 1-8 items, and 1 Mi of 1-127", [](group& group) {
      add_reads<1>(group.workload("thread each", [] { return workload(8 << 20, 8); }));
      add_reads<32>(group.workload("warp each", [] { return workload(1 << 20, 127); }));
      group.ratios = {{"sum each", "wire", "raw pointers"},
                      {"sum each", "wire", "raw, from the root"}};
    });

const registration uploads("wire-uploads", "tables of 1-8 items, to the GPU", [](group& group) {
  for (const int count : {100, 10'000, 1'000'000}) {
    const auto column = group.workload(std::to_string(count), [=] { return workload(count, 8); });
    add_buffer_uploads(column);
    add_object_uploads(column);
  }
  group.ratios = {{"buffer", "UnPack and flatten", "Ferry"}, {"objects", "Pack and copy", "Ferry"}};
});

}  // namespace
}  // namespace bench
