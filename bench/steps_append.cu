// Appending 32 Mi items to a few bins and to many.

#include <ferry/cuda.h>
#include <ferry/cuda/check.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "bench/harness/group.h"

namespace bench {
namespace {

using ferry::detail::check;

constexpr unsigned item_count = 32 << 20;

struct Bucket {
  std::vector<unsigned> items;
};
struct Share {
  unsigned capacity;
};
FERRY_DESCRIBE(Bucket, (items, ferry::capacity(context.capacity)));

using flat_buckets = ferry::flat<std::vector<Bucket>>;

/// Items are their own numbers, and their bins are as good as random.
template <unsigned Bins>
FERRY_HD unsigned bin_of(unsigned item) {
  item = (item ^ item >> 16) * 0x7feb'352dU;
  item = (item ^ item >> 15) * 0x846c'a68bU;
  return (item ^ item >> 16) % Bins;
}

/// The usual hand-written append: one 32-bit atomic, on a count beside its pointer.
template <unsigned Bins>
__global__ void by_thread(flat_buckets* buckets) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  auto& bin = (*buckets)[bin_of<Bins>(item)].items;
  const unsigned index = atomicAdd(reinterpret_cast<unsigned*>(&bin) + 3, 1U);
  if (index < bin.capacity()) bin.data()[index] = item;
}

template <unsigned Bins>
__global__ void by_warp(flat_buckets* buckets) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  (*buckets)[bin_of<Bins>(item)].items.push_back(item);
}

template <unsigned Bins, unsigned Items>
__global__ void __launch_bounds__(1024) by_block(flat_buckets* buckets) {
  __shared__ ferry::block_append<Bins> append;
  unsigned keys[Items];
  unsigned items[Items];
  for (unsigned i = 0; i < Items; ++i) {
    items[i] = (blockIdx.x * Items + i) * blockDim.x + threadIdx.x;
    keys[i] = bin_of<Bins>(items[i]);
  }
  append.push_back([&](unsigned key) -> auto& { return (*buckets)[key].items; }, keys, items);
}

template <unsigned Bins>
bool holds_every_item_once(const flat_buckets& buckets) {
  std::vector<bool> seen(item_count);
  for (unsigned key = 0; key < Bins; ++key) {
    for (const unsigned item : buckets[key].items) {
      if (item >= item_count || seen[item] || bin_of<Bins>(item) != key) return false;
      seen[item] = true;
    }
  }
  return std::ranges::count(seen, true) == item_count;
}

template <unsigned Bins>
void add_bins(group& group) {
  const auto column =
      group.workload(std::to_string(Bins) + " bins", [] { return std::vector<Bucket>(Bins); });
  const auto add = [&](const char* way, void (*kernel)(flat_buckets*), unsigned threads,
                       unsigned items_each) {
    const auto measure = [=](meter& meter, std::vector<Bucket>& empty) {
      auto on_device =
          ferry::upload(empty, ferry::options{.context = Share{item_count / Bins / 8 * 9}});
      const auto append = [&] {
        kernel<<<item_count / threads / items_each, threads>>>(on_device.root());
        check(cudaGetLastError(), "launching a kernel");
        check(cudaDeviceSynchronize(), "running a kernel");
      };
      meter.time(append, [&] { on_device.update(empty); });
      on_device.fetch();
      meter.expect(holds_every_item_once<Bins>(*on_device.host()));
    };
    column.add("append", way, measure, on_gpu);
  };
  add("an atomic per thread", by_thread<Bins>, 256, 1);
  add("push_back", by_warp<Bins>, 256, 1);
  add("block_append, 1 item each", by_block<Bins, 1>, 1024, 1);
  add("block_append, 8 items each", by_block<Bins, 8>, 1024, 8);
  add("block_append, 16 items each", by_block<Bins, 16>, 1024, 16);
}

const registration append("steps-append", "appending 32 Mi items", [](group& group) {
  add_bins<8>(group);
  add_bins<256>(group);
  add_bins<4096>(group);
});

}  // namespace
}  // namespace bench
