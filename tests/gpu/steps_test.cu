// What only a real runtime can show of streams, graphs, waves and threads.

#include <span>
#include <thread>
#include <vector>

#if __has_include(<cuda/stream>)
#include <cuda/stream>
#else
#include <cuda/stream_ref>
#endif

#include "tests/gpu/call_counts.h"
#include "tests/gpu/on_gpu.cuh"
#include "tests/support/tracks.h"

namespace {

using gpu_test::calls_of;
using Steps = gpu_test::on_gpu;
using ints = std::vector<int>;

struct Model {
  int gain;
  ints inputs, work, outputs;
};
FERRY_DESCRIBE(Model, gain, (inputs, ferry::in), (work, ferry::scratch), (outputs, ferry::out));

Model model_of(int size) { return {2, ints(size, 3), ints(size, -1), ints(size, -1)}; }

/// Relies on `work` and `outputs` starting as zero.
__global__ void amplify(ferry::flat<Model>* model) {
  for (std::size_t i = threadIdx.x; i < model->inputs.size(); i += blockDim.x) {
    model->work[i] += model->inputs[i];
    model->outputs[i] += model->work[i] * model->gain;
  }
}

__global__ void advance(ferry::flat<ferry::test::tracks>* all) {
  const auto& track = (*all)[blockIdx.x];
  if (!track) return;
  for (std::size_t i = threadIdx.x; i < track->times.size(); i += blockDim.x) track->times[i] += 1;
  for (std::size_t i = threadIdx.x; i < track->output.size(); i += blockDim.x)
    track->output[i] = static_cast<int>(track->name.size());
}

TEST_F(Steps, AnArrayOfPointersGoesUpAndDownAgainAndAgain) {
  for (const bool overlaps : {false, true}) {
    auto all = ferry::test::make_tracks(5000, 1);
    auto expected = ferry::test::make_tracks(5000, 1);
    auto on_gpu = overlaps ? ferry::upload(all, ferry::overlap{1 << 20}) : ferry::upload(all);
    for (int step = 0; step != 2; ++step) {
      advance<<<all.size(), 32>>>(on_gpu.root());
      on_gpu.download(all);
      on_gpu.update(all);
    }
    for (std::size_t i = 0; i != all.size(); ++i) {
      if (!all[i]) continue;
      for (double& time : expected[i]->times) time += 2;
      for (int& value : expected[i]->output) value = static_cast<int>(expected[i]->name.size());
      ASSERT_TRUE(*all[i] == *expected[i]) << i;
    }
  }
}

TEST_F(Steps, EachDirectionMovesOnlyItsMembers) {
  Model model = model_of(10'000);
  auto on_gpu = ferry::upload(model);
  const auto up = calls_of([&] { on_gpu.update(model); });
  amplify<<<1, 256>>>(on_gpu.root());
  const auto down = calls_of([&] { on_gpu.download(model); });
  for (const auto& calls : {up, down}) {
    EXPECT_EQ(calls.copies, 1);
    EXPECT_EQ(calls.copied_bytes / 1000, 40);
  }
  EXPECT_EQ(model.outputs, ints(10'000, 6));
  EXPECT_EQ(model.work, ints(10'000, -1));
}

TEST_F(Steps, PartsAndEditsInPlaceReachTheKernel) {
  Model model = model_of(4);
  auto on_gpu = ferry::upload(model);
  on_gpu.host()->inputs[0] = 1;
  on_gpu.send();
  model.gain = model.inputs[2] = model.inputs[3] = 10;
  on_gpu.update(model, ferry::only(model.gain, std::span(model.inputs).subspan(2, 1)));
  amplify<<<1, 32>>>(on_gpu.root());
  on_gpu.download(model, ferry::only(std::span(model.outputs).first(3)));
  EXPECT_EQ(model.outputs, (ints{10, 30, 100, -1}));
}

TEST_F(Steps, WarmQueuedCallsNeitherAllocateNorWaitForTheDevice) {
  Model model = model_of(100);
  const gpu_test::stream handle;
  const cuda::stream_ref stream{static_cast<cudaStream_t>(handle)};
  const auto round_trip = [&] {
    auto on_gpu = ferry::upload_async(model, stream);
    on_gpu.update_async(model, stream);
    amplify<<<1, 32, 0, handle>>>(on_gpu.root());
    on_gpu.download_async(stream);
    on_gpu.unpack(model);
  };
  round_trip();
  model.gain = 5;
  const auto calls = calls_of(round_trip);
  EXPECT_EQ(calls.device_waits + calls.allocations, 0);
  EXPECT_EQ(model.outputs, ints(100, 15));
}

TEST_F(Steps, AGraphIsReplayedWithNewValues) {
  Model model = model_of(100);
  const gpu_test::stream stream;
  auto on_gpu = ferry::upload_async(model, stream);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t step = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  on_gpu.update_async(model, stream);
  amplify<<<1, 32, 0, stream>>>(on_gpu.root());
  on_gpu.download_async(stream);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&step, graph, 0), cudaSuccess);
  for (int gain = 1; gain <= 3; ++gain) {
    model.gain = gain;
    on_gpu.stage(model);
    cudaGraphLaunch(step, stream);
    cudaStreamSynchronize(stream);
    on_gpu.unpack(model);
    EXPECT_EQ(model.outputs, ints(100, 3 * gain));
  }
  cudaGraphExecDestroy(step);
  cudaGraphDestroy(graph);
}

struct async_resource {
  void* allocate(cuda::stream_ref stream, std::size_t size, std::size_t) {
    void* block = nullptr;
    cudaMallocAsync(&block, size, stream.get());
    ++live;
    return block;
  }

  void deallocate(cuda::stream_ref stream, void* block, std::size_t, std::size_t) {
    cudaFreeAsync(block, stream.get());
    --live;
  }

  int live = 0;
};

TEST_F(Steps, AnArenaLivesInAResourceOrInTheCallersMemory) {
  const gpu_test::stream stream;
  async_resource resource;
  void* const own = resource.allocate(static_cast<cudaStream_t>(stream), 4096, 256);
  for (const ferry::memory& source : {ferry::memory(resource), ferry::memory(own, 4096)}) {
    Model model = model_of(100);
    auto on_gpu = ferry::upload_async(model, stream, source);
    amplify<<<1, 32, 0, stream>>>(on_gpu.root());
    on_gpu.download(model, stream);
    EXPECT_EQ(model.outputs, ints(100, 6));
  }
  resource.deallocate(static_cast<cudaStream_t>(stream), own, 4096, 256);
  EXPECT_EQ(resource.live, 0);
}

TEST_F(Steps, WavesMakeTheRoundTrip) {
  Model model = model_of(1 << 18);
  for (int i = 0; i < 1 << 18; ++i) model.inputs[i] = i;
  auto on_gpu = ferry::upload(model, ferry::overlap{1 << 17});
  amplify<<<1, 1024>>>(on_gpu.root());
  on_gpu.download(model);
  for (int i = 0; i < 1 << 18; ++i) ASSERT_EQ(model.outputs[i], 2 * i);
}

TEST_F(Steps, OnePackedArenaGoesToEveryDevice) {
  Model model = model_of(100);
  const auto packed = ferry::pack(model);
  int devices = 0;
  cudaGetDeviceCount(&devices);
  std::vector<ferry::device_arena<Model>> copies;
  for (int device = devices; device-- > 0;) {
    cudaSetDevice(device);
    copies.push_back(ferry::upload(packed));
    amplify<<<1, 32>>>(copies.back().root());
  }
  for (auto& on_gpu : copies) {
    model.outputs.assign(100, 0);
    on_gpu.download(model);
    EXPECT_EQ(model.outputs, ints(100, 6));
  }
}

TEST_F(Steps, SeparateArenasWorkOnSeparateThreads) {
  const auto work = [](int gain) {
    const gpu_test::stream stream;
    for (int i = 1; i <= 50; ++i) {
      Model model = model_of(20 * i);
      model.gain = gain;
      auto on_gpu = i % 2 == 0 ? ferry::upload(model) : ferry::upload_async(model, stream);
      amplify<<<1, 32, 0, stream>>>(on_gpu.root());
      on_gpu.download(model, stream);
      EXPECT_EQ(model.outputs, ints(20 * i, 3 * gain));
    }
  };
  std::vector<std::jthread> threads(4);
  for (int i = 0; i < 4; ++i) threads[i] = std::jthread(work, i);
}

}  // namespace
