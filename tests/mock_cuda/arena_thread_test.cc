#include <thread>
#include <vector>

#include "tests/mock_cuda/fluid.h"

namespace {

using namespace fluids;
using Threads = fake_cuda::test;

TEST_F(Threads, SeparateArenasShareOnlyThePools) {
  const auto packed = ferry::pack(make_fluid());
  const auto work = [&packed](int id) {
    cudaSetDevice(id % 2);
    cudaStream_t own = nullptr;
    cudaStreamCreate(&own);
    for (int i = 0; i < 200; ++i) {
      Fluid fluid = make_fluid();
      const auto upload = [&] {
        if (i % 3 == 0) return ferry::upload(fluid);
        return i % 3 == 1 ? ferry::upload_async(fluid, own) : ferry::upload(packed, own);
      };
      auto on_gpu = upload();
      fake_cuda::launch(own, [id, device = on_gpu.root()] { device->events.push_back(id); });
      on_gpu.download(fluid, own);
      EXPECT_EQ(fluid.events, ints{id});
      if (i % 50 == id) ferry::release_caches();
    }
    cudaStreamDestroy(own);
  };
  std::vector<std::jthread> threads(4);
  for (int id = 0; id < 4; ++id) threads[id] = std::jthread(work, id);
}

}  // namespace
