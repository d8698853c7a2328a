// How fast kernels read many short arrays, in each layout.

#include <ferry/cuda.h>
#include <ferry/cuda/check.h>

#include <numeric>
#include <vector>

#include "bench/baselines/copy_per_array.h"
#include "bench/harness/group.h"
#include "bench/workloads/descriptions.h"

namespace bench {
namespace {

using ferry::detail::check;
using item = std::uint32_t;
using nested = std::vector<std::vector<item>>;

struct Compact {
  nested rows;
};
FERRY_DESCRIBE(Compact, (rows, ferry::each(ferry::compact)));

struct compressed_rows {
  const std::uint32_t* start;
  const item* items;
};

/// One array, however it is stored.
struct row {
  const item* items;
  int count;
};

template <class AnyTable>
__device__ row row_of(const AnyTable* table, int i) {
  const auto& bin = table->bins[i];
  return {bin.items, bin.count};
}

__device__ row row_of(const ferry::flat<nested>* rows, int i) {
  const auto& items = (*rows)[i];
  return {items.data(), static_cast<int>(items.size())};
}

__device__ row row_of(const ferry::flat<Compact>* compact, int i) {
  const auto& items = compact->rows[i];
  return {items.data(), static_cast<int>(items.size())};
}

__device__ row row_of(compressed_rows rows, int i) {
  return {rows.items + rows.start[i], static_cast<int>(rows.start[i + 1] - rows.start[i])};
}

/// Sums each array, with `Lanes` threads for each.
template <int Lanes, class Layout>
__global__ void sum_rows(Layout layout, int count, item* sums) {
  const int thread = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (thread / Lanes >= count) return;
  const row array = row_of(layout, thread / Lanes);
  item sum = 0;
  for (int k = thread % Lanes; k < array.count; k += Lanes) sum += array.items[k];
  for (int gap = Lanes / 2; gap > 0; gap /= 2) sum += __shfl_down_sync(~0U, sum, gap);
  if (thread % Lanes == 0) sums[thread / Lanes] = sum;
}

/// Arrays that lie back to back, as in the best hand-written layouts.
struct packed_arrays {
  packed_arrays(int count, int longest) {
    for (const int length : uniform_lengths(count, 1, longest)) {
      start.push_back(start.back() + length);
    }
    items.resize(start.back());
    for (item i = 0; i < items.size(); ++i) items[i] = i * i * 0x9E3779B9;
    for (const Bin& bin : bins_at(items.data())) {
      sums.push_back(std::reduce(bin.items, bin.items + bin.count));
    }
  }

  int count() const { return static_cast<int>(start.size() - 1); }

  /// The bins for a copy of the items at `base`.
  std::vector<Bin> bins_at(item* base) const {
    std::vector<Bin> bins(count());
    for (int i = 0; i < count(); ++i) {
      bins[i] = {base + start[i], static_cast<int>(start[i + 1] - start[i])};
    }
    return bins;
  }

  nested as_vectors() const {
    nested rows(count());
    for (int i = 0; i < count(); ++i)
      rows[i].assign(items.begin() + start[i], items.begin() + start[i + 1]);
    return rows;
  }

  std::vector<std::uint32_t> start{0};
  std::vector<item> items;
  std::vector<item> sums;
};

/// Times launches in bursts, so that the cost of starting one is hidden.
template <int Lanes, class Layout>
void time_sums(meter& meter, const packed_arrays& data, Layout layout) {
  constexpr int block = 256, burst = 10;
  const int count = data.count();
  device_copies memory;
  item* sums = memory.add(std::vector<item>(count).data(), count);
  meter.sample([&] {
    const double seconds = seconds_of([&] {
      for (int i = 0; i < burst; ++i) {
        sum_rows<Lanes><<<(count * Lanes + block - 1) / block, block>>>(layout, count, sums);
      }
      check(cudaGetLastError(), "launching a kernel");
      check(cudaDeviceSynchronize(), "running a kernel");
    });
    return seconds / burst;
  });
  meter.expect(fetch_array(sums, count) == data.sums);
}

template <int Lanes>
void add_layouts(const column<packed_arrays>& column) {
  const auto add = [&](const char* way, auto run) { column.add("sum each", way, run, on_gpu); };
  add("raw pointers", [](meter& meter, packed_arrays& data) {
    device_copies memory;
    const auto bins = data.bins_at(memory.add(data.items.data(), data.items.size()));
    const Table table{data.count(), memory.add(bins.data(), bins.size())};
    time_sums<Lanes, const Table*>(meter, data, memory.add(&table, 1));
  });
  add("CSR", [](meter& meter, packed_arrays& data) {
    device_copies memory;
    time_sums<Lanes>(meter, data,
                     compressed_rows{memory.add(data.start.data(), data.start.size()),
                                     memory.add(data.items.data(), data.items.size())});
  });
  add("links", [](meter& meter, packed_arrays& data) {
    auto bins = data.bins_at(data.items.data());
    const Table table{data.count(), bins.data()};
    auto on_device = ferry::upload(table);
    time_sums<Lanes, const ferry::flat<Table>*>(meter, data, on_device.root());
  });
  add("native", [](meter& meter, packed_arrays& data) {
    auto bins = data.bins_at(data.items.data());
    const Table table{data.count(), bins.data()};
    auto on_device = ferry::upload_native(table);
    time_sums<Lanes, const Table*>(meter, data, on_device.get());
  });
  add("vectors", [](meter& meter, packed_arrays& data) {
    auto on_device = ferry::upload(data.as_vectors());
    time_sums<Lanes, const ferry::flat<nested>*>(meter, data, on_device.root());
  });
  add("compact vectors", [](meter& meter, packed_arrays& data) {
    auto on_device = ferry::upload(Compact{data.as_vectors()});
    time_sums<Lanes, const ferry::flat<Compact>*>(meter, data, on_device.root());
  });
}

const registration kernel(
    "kernel", "reading 8 Mi arrays of 1-8, and 1 Mi of 1-127", [](group& group) {
      add_layouts<1>(group.workload("thread each", [] { return packed_arrays(8 << 20, 8); }));
      add_layouts<32>(group.workload("warp each", [] { return packed_arrays(1 << 20, 127); }));
      group.ratios = {{"sum each", "links", "raw pointers"},
                      {"sum each", "vectors", "CSR"},
                      {"sum each", "compact vectors", "CSR"}};
    });

}  // namespace
}  // namespace bench
