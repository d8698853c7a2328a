// Queued transfers, CUDA graphs and the caller's memory.

#include <new>
#include <utility>

#include "tests/mock_cuda/fluid.h"
#include "tests/support/errors.h"

namespace {

using namespace fluids;
using fake_cuda::calls;
using fake_cuda::launch;
using Streams = fake_cuda::test;

/// Like cuda::stream_ref.
struct stream_wrapper {
  cudaStream_t handle;

  cudaStream_t get() const { return handle; }
};

TEST_F(Streams, QueuedCallsReturnBeforeTheirWorkAndNeverWaitForTheDevice) {
  Fluid fluid = make_fluid();
  bool ran = false;
  launch(stream, [&] { ran = true; });
  auto on_gpu = ferry::upload_async(fluid, stream_wrapper{stream});
  fluid.time = 100;
  launch(stream, [device = on_gpu.root()] { ++device->time; });
  on_gpu.download_async(stream);
  EXPECT_FALSE(ran);
  on_gpu.unpack(fluid);
  EXPECT_EQ(fluid.time, 2);

  fluid.speeds.resize(10'000, 3);
  on_gpu.update_async(fluid, stream);
  on_gpu.download(fluid, stream_wrapper{stream});
  EXPECT_EQ(fluid.speeds.back(), 3);
  EXPECT_EQ(calls("cudaDeviceSynchronize") + calls("cudaFree"), 0);
}

TEST_F(Streams, EachQueuedUpdateSendsItsOwnValues) {
  Cell cell;
  ints seen;
  auto on_gpu = ferry::upload_async(cell, stream);
  for (cell.mass = 0; cell.mass < 3; ++cell.mass) {
    on_gpu.update_async(cell, stream);
    launch(stream, [&, device = on_gpu.root()] { seen.push_back(device->mass); });
  }
  cudaStreamSynchronize(stream);
  EXPECT_EQ(seen, counting(3));
}

TEST_F(Streams, ASendAfterAQueuedDownloadHasWhatItFetched) {
  auto on_gpu = ferry::upload(std::vector<Cell>(1), ferry::options{.spare = 64}, stream);
  launch(stream, [&] {
    on_gpu.spare().assign((*on_gpu.root())[0].tags, 2);
    (*on_gpu.root())[0].tags[1] = 5;
  });
  on_gpu.download_async(stream);
  on_gpu.send_async(stream);
  cudaStreamSynchronize(stream);
  EXPECT_EQ((*on_gpu.root())[0].tags[1], 5);
}

TEST_F(Streams, AWarmLoopOfQueuedRoundTripsAllocatesNothing) {
  Fluid fluid = make_fluid();
  for (int i = 0; i < 3; ++i) {
    fake_cuda::clear_counts();
    auto on_gpu = ferry::upload_async(fluid, stream);
    on_gpu.download_async(stream);
    on_gpu.unpack(fluid);
  }
  EXPECT_EQ(allocations(), 0);
}

TEST_F(Streams, AGraphIsReplayedWithNewValues) {
  Fluid fluid = make_fluid();
  auto on_gpu = ferry::upload_async(fluid, stream);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t step = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  EXPECT_FERRY_ERROR(ferry::upload_async(fluid, stream), "upload before the capture");
  on_gpu.update_async(fluid, stream);
  launch(stream, [device = on_gpu.root()] {
    device->sums[0] += 2 * device->walls[0];
    device->events.push_back(device->time);
  });
  on_gpu.download_async(stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&step, graph, 0);

  for (int i = 0; i < 3; ++i) {
    fluid.walls[0] = fluid.time = i;
    fluid.events.clear();
    on_gpu.stage(fluid);
    cudaGraphLaunch(step, stream);
    cudaStreamSynchronize(stream);
    if (i == 1) {
      EXPECT_EQ(on_gpu.host()->sums[0], 2);
    }
    on_gpu.unpack(fluid);
    EXPECT_EQ(fluid.sums[0], 2 * i);
    EXPECT_EQ(fluid.events, ints{i});
  }
  fluid.speeds.push_back(1);
  EXPECT_FERRY_ERROR(on_gpu.stage(fluid), "size and shape");
  EXPECT_FERRY_ERROR(on_gpu.update(fluid), "capture again");
  cudaGraphDestroy(graph);
}

TEST_F(Streams, AnArenaLivesInTheCallersMemory) {
  Fluid fluid = make_fluid();
  const ferry::detail::device_buffer own(2000);
  {
    auto on_gpu = ferry::upload(fluid, ferry::memory(own.data() + 1, 1999));
    fluid.speeds.push_back(5);
    on_gpu.update(fluid);
    const auto* const root = reinterpret_cast<std::byte*>(on_gpu.root());
    EXPECT_TRUE(root > own.data() && root < own.data() + 2000);
    fluid.speeds.resize(500);
    EXPECT_FERRY_ERROR(on_gpu.update(fluid), "and it has 1999");
    on_gpu.download(fluid);
    EXPECT_EQ(fluid.speeds.back(), 5);
  }
  EXPECT_EQ(calls("cudaMalloc"), 1);
  EXPECT_FERRY_ERROR(ferry::upload(fluid, ferry::memory(&fluid, 2000)),
                     "not memory of the current device");
}

struct counting_resource {
  void* allocate(cudaStream_t stream, std::size_t size, std::size_t) {
    void* block = nullptr;
    if (cudaMalloc(&block, size) != cudaSuccess) throw std::bad_alloc();
    live += size;
    last_stream = stream;
    return block;
  }

  void deallocate(cudaStream_t stream, void* block, std::size_t size, std::size_t) {
    cudaFree(block);
    live -= size;
    last_stream = stream;
  }

  std::size_t live = 0;
  cudaStream_t last_stream = nullptr;
};

struct older_resource {
  void* allocate(std::size_t size, cudaStream_t stream) {
    return inner.allocate(stream, size, 256);
  }
  void deallocate(void* block, std::size_t size, cudaStream_t stream) {
    inner.deallocate(stream, block, size, 256);
  }

  counting_resource inner;
};

TEST_F(Streams, AResourceLendsAndGetsBackInStreamOrder) {
  Fluid fluid = make_fluid();
  counting_resource resource;
  older_resource older;
  {
    auto first = ferry::upload(fluid, ferry::memory(resource));
    const auto second = ferry::upload_async(fluid, stream, ferry::memory(older));
    EXPECT_EQ(resource.live, first.stats().bytes);
    EXPECT_EQ(older.inner.last_stream, stream);
    first.download_async(stream);
  }
  EXPECT_EQ(resource.live + older.inner.live, 0);
  EXPECT_EQ(resource.last_stream, stream);
  fake_cuda::set_device_capacity(0);
  EXPECT_FERRY_ERROR(ferry::upload(fluid, ferry::memory(resource)), "from the memory resource");
}

}  // namespace
