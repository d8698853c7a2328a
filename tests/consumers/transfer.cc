// An upload and a download, from a file that the host compiler builds.

#include <ferry/cuda.h>

#include "cloud.h"
#include "on_gpu.h"

int main() {
  return check_on_gpu([] {
    Sample sample;
    auto on_gpu = ferry::upload(sample.cloud);
    sample.coordinates[1][2] = 0;
    on_gpu.download(sample.cloud);
    return sample.coordinates[1][2] == 6;
  });
}
