// Batches and pipelines under real kernels. tests/mock_cuda has their finer points.

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "tests/gpu/call_counts.h"
#include "tests/gpu/on_gpu.cuh"
#include "tests/support/errors.h"

namespace {

using gpu_test::calls_of;
using Batch = gpu_test::on_gpu;
using Pipeline = gpu_test::on_gpu;

struct Series {
  std::vector<int> values;
  const int* scale;
  int sum = 0;
};
FERRY_DESCRIBE(Series, values, (scale, ferry::one), sum);

/// Series i holds i % 100 ones.
std::deque<Series> make_series(int count, const int& scale) {
  std::deque<Series> all;
  for (int i = 0; i < count; ++i) all.push_back({std::vector<int>(i % 100, 1), &scale});
  return all;
}

bool is_added_up(const Series& series) {
  return series.sum == *series.scale * std::ssize(series.values);
}

__global__ void add_up(ferry::items<Series> all) {
  auto& series = all[blockIdx.x];
  if (threadIdx.x < series.values.size())
    atomicAdd(&series.sum, *series.scale * series.values[threadIdx.x]);
}

__global__ void set_up(int* scale, ferry::flat<std::string>* name) {
  *scale = 3;
  (*name)[0] = 'N';
}

TEST_F(Batch, TakesOneCopyEachWayAndKeepsIdentityAcrossItems) {
  for (const bool is_warm : {false, true}) {
    int scale = 0;
    std::string name = "name";
    auto all = make_series(5000, scale);
    ferry::batch batch;
    const auto group = batch.add_each(all);
    const auto scale_handle = batch.add(scale);
    const auto name_handle = batch.add(name);
    const auto calls = calls_of([&] {
      auto on_gpu = ferry::upload(batch);
      set_up<<<1, 1>>>(on_gpu[scale_handle], on_gpu[name_handle]);
      add_up<<<group.size(), 128>>>(on_gpu[group]);
      on_gpu.download();
    });
    EXPECT_EQ(calls.copies, 2);
    EXPECT_TRUE(!is_warm || calls.allocations == 0);
    EXPECT_EQ(scale, 3);
    EXPECT_EQ(name, "Name");
    EXPECT_TRUE(std::ranges::all_of(all, is_added_up));
  }
}

TEST_F(Batch, TakesItemsThatLieSideBySide) {
  const std::vector<std::vector<int>> scales(5000, {2});
  std::vector<Series> all;
  all.reserve(scales.size());
  for (const auto& scale : scales)
    all.push_back({std::vector<int>(all.size() % 100, 1), scale.data()});
  ferry::batch batch;
  const auto group = batch.add_each(all);
  auto on_gpu = ferry::upload(batch);
  add_up<<<group.size(), 128>>>(on_gpu[group]);
  on_gpu.download({group[99]});
  EXPECT_EQ(all[98].sum, 0);
  EXPECT_EQ(all[99].sum, 198);
  on_gpu.download();
  EXPECT_TRUE(std::ranges::all_of(all, is_added_up));
}

TEST_F(Batch, ReadsBackSomeItemsOnAStream) {
  const int scale = 2;
  auto all = make_series(4, scale);
  const gpu_test::stream stream;
  ferry::batch batch;
  const auto group = batch.add_each(all);
  auto on_gpu = ferry::upload_async(batch, stream);
  add_up<<<group.size(), 128, 0, stream>>>(on_gpu[group]);
  on_gpu.download({group[1], group[3]}, stream);
  EXPECT_EQ((std::vector{all[1].sum, all[2].sum, all[3].sum}), (std::vector{2, 0, 6}));
}

TEST_F(Pipeline, ComputesEveryItemWithOneCopyEachWayPerBatch) {
  const int scale = 5;
  auto all = make_series(20'000, scale);
  ferry::pipeline<Series> line(1 << 17, [](ferry::items<Series> part, cudaStream_t stream) {
    add_up<<<part.size(), 128, 0, stream>>>(part);
  });
  const auto calls = calls_of([&] {
    for (Series& series : all) line.add(series);
    line.finish();
  });
  EXPECT_GT(line.batches(), 30U);
  EXPECT_EQ(calls.copies, 2 * static_cast<int>(line.batches()));
  EXPECT_EQ(calls.device_waits, 0);
  EXPECT_TRUE(std::ranges::all_of(all, is_added_up));
}

TEST_F(Pipeline, ReportsALaunchThatFails) {
  const int scale = 1;
  auto all = make_series(2, scale);
  ferry::pipeline<Series> line(1 << 20, [](ferry::items<Series> part, cudaStream_t stream) {
    add_up<<<part.size(), 4096, 0, stream>>>(part);
  });
  line.add(all[1]);
  EXPECT_FERRY_ERROR(line.finish(), "launching its kernels");
  EXPECT_EQ(line.finished(), 0U);
}

}  // namespace
