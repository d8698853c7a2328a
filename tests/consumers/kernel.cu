// A round trip through a kernel.

#include <ferry/cuda.h>

#include "cloud.h"
#include "on_gpu.h"

__global__ void lift(ferry::flat<Cloud>* cloud) { cloud->points[threadIdx.x].xyz[2] += 1; }

int main() {
  return check_on_gpu([] {
    Sample sample;
    auto on_gpu = ferry::upload(sample.cloud);
    lift<<<1, sample.cloud.size>>>(on_gpu.root());
    on_gpu.download(sample.cloud);
    return sample.lifted();
  });
}
