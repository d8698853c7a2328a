// The checked mode in a kernel. Its element type is this file's own, so that no other file has the
// same accessors without the check.
#define FERRY_CHECKED

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "tests/gpu/on_gpu.cuh"

namespace {

using CheckedDeathTest = gpu_test::on_gpu;

struct Sample {
  int value;
};

__global__ void set(ferry::flat<std::vector<Sample>>* samples, int index) {
  (*samples)[index].value = 1;
}

TEST_F(CheckedDeathTest, AnIndexOutOfRangeStopsTheKernelAndIsPrinted) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::vector<Sample> samples(3);
    auto on_gpu = ferry::upload(samples);
    set<<<1, 1>>>(on_gpu.root(), 2);
    on_gpu.download(samples);
    set<<<1, 1>>>(on_gpu.root(), 3);
    try {
      on_gpu.download(samples);
    } catch (const ferry::error&) {
      return samples[2].value;
    }
    return 0;
  };
  EXPECT_EXIT(std::exit(run()), testing::ExitedWithCode(1), "index 3 is out of range for size 3");
}

}  // namespace
