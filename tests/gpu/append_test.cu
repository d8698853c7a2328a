// Appending from many threads, past the capacity too.

#include <algorithm>
#include <vector>

#include "tests/gpu/call_counts.h"
#include "tests/gpu/on_gpu.cuh"

namespace {

using Append = gpu_test::on_gpu;
using numbers = std::vector<unsigned>;

constexpr unsigned bin_count = 11;
constexpr unsigned item_count = 5000;

struct Bins {
  unsigned capacity;
  std::vector<numbers> lists;
};
FERRY_DESCRIBE(Bins, capacity, (lists, ferry::each(ferry::capacity(self.capacity))));

struct Counted {
  unsigned* items;
  int count;
};
struct Limit {
  unsigned capacity;
};
FERRY_DESCRIBE(Counted, (items, ferry::array(self.count).capacity(context.capacity)), count);

/// Every seventh item, and those past the end, go nowhere.
__host__ __device__ unsigned key_of(unsigned item) {
  return item >= item_count || item % 7 == 0 ? ferry::no_bin : item * item % bin_count;
}

numbers expected_in(unsigned key) {
  numbers items;
  for (unsigned item = 0; item < item_count; ++item) {
    if (key_of(item) == key) items.push_back(item);
  }
  return items;
}

numbers sorted(numbers items) {
  std::ranges::sort(items);
  return items;
}

__global__ void append_by_warp(ferry::flat<Bins>* bins) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  if (key_of(item) != ferry::no_bin) bins->lists[key_of(item)].push_back(item);
}

/// Its block has two dimensions and no whole number of warps, and some bins have no shared count.
template <class Array>
__device__ void append_twice(Array&& bins) {
  __shared__ ferry::block_append<8> append;
  const unsigned first = 4 * (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * blockIdx.x));
  const unsigned items[] = {first, first + 1, first + 2};
  const unsigned keys[] = {key_of(first), key_of(first + 1), key_of(first + 2)};
  append.push_back(bins, keys, items);
  append.push_back(bins, key_of(first + 3), first + 3);
}

__global__ void append_by_block(ferry::flat<Bins>* bins) { append_twice(bins->lists); }

__global__ void append_by_block(Counted* bins, unsigned capacity) {
  append_twice([=](unsigned key) {
    return ferry::counted_array(bins[key].items, bins[key].count, capacity);
  });
}

void expect_one_exact_retry(void (*launch)(ferry::flat<Bins>*)) {
  Bins bins{100, std::vector<numbers>(bin_count)};
  auto on_gpu = ferry::upload(bins);
  EXPECT_EQ(on_gpu.run(bins, launch), 1);
  for (unsigned key = 0; key < bin_count; ++key) {
    EXPECT_EQ(sorted(bins.lists[key]), expected_in(key));
    EXPECT_EQ(on_gpu.host()->lists[key].capacity(),
              std::max<std::size_t>(100, bins.lists[key].size()));
  }
}

TEST_F(Append, ByWarpOverflowsAndRetries) {
  expect_one_exact_retry([](ferry::flat<Bins>* bins) { append_by_warp<<<20, 256>>>(bins); });
}

TEST_F(Append, ByBlockOverflowsAndRetries) {
  expect_one_exact_retry(
      [](ferry::flat<Bins>* bins) { append_by_block<<<13, dim3(20, 5)>>>(bins); });
}

TEST_F(Append, ByBlockToAPointerAndCountStaysInBounds) {
  for (const unsigned capacity : {100U, item_count}) {
    std::vector<numbers> storage(bin_count, numbers(capacity));
    std::vector<Counted> bins(bin_count);
    for (unsigned key = 0; key < bin_count; ++key) bins[key].items = storage[key].data();
    auto on_gpu = ferry::upload_native(bins, ferry::options{.context = Limit{capacity}});
    append_by_block<<<13, dim3(20, 5)>>>(on_gpu.get(), capacity);
    if (capacity == 100) {
      EXPECT_FERRY_ERROR(on_gpu.download(bins), "needs " + std::to_string(expected_in(0).size()));
      continue;
    }
    on_gpu.download(bins);
    for (unsigned key = 0; key < bin_count; ++key) {
      storage[key].resize(bins[key].count);
      EXPECT_EQ(sorted(storage[key]), expected_in(key));
    }
  }
}

TEST_F(Append, AMostlyEmptyCapacityCostsWhatIsFilled) {
  Bins bins{1 << 18, std::vector<numbers>(bin_count)};
  auto on_gpu = ferry::upload(bins);
  append_by_warp<<<20, 256>>>(on_gpu.root());
  const auto down = gpu_test::calls_of([&] { on_gpu.download(bins); });
  const auto up = gpu_test::calls_of([&] { on_gpu.update(bins); });
  EXPECT_EQ(down.copies, 2);
  EXPECT_LT(down.copied_bytes + up.copied_bytes, 100'000);
  Bins fresh{};
  on_gpu.download(fresh);
  for (unsigned key = 0; key < bin_count; ++key)
    EXPECT_EQ(sorted(fresh.lists[key]), expected_in(key));
}

__global__ void fill_from_spare(ferry::flat<std::vector<numbers>>* rows, ferry::spare spare) {
  auto& row = (*rows)[threadIdx.x];
  if (!spare.assign(row, threadIdx.x)) return;
  for (unsigned& item : row) item = threadIdx.x;
}

TEST_F(Append, ArraysFromTheSpareRegionComeBackAsVectors) {
  std::vector<numbers> rows(100);
  auto on_gpu = ferry::upload(rows, {.spare = 1000});
  EXPECT_EQ(
      on_gpu.run(rows, [&](auto* root) { fill_from_spare<<<1, 100>>>(root, on_gpu.spare()); }), 1);
  for (unsigned i = 0; i < 100; ++i) EXPECT_EQ(rows[i], numbers(i, i));
}

}  // namespace
