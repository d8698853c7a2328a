// A round trip through a host arena, with the core alone.

#include <ferry/ferry.h>

#include <cstdlib>

#include "cloud.h"

int main() {
  Sample sample;
  auto arena = ferry::pack(sample.cloud);
  for (unsigned i = 0; i < arena.root()->size; ++i) arena.root()->points[i].xyz[2] += 1;
  arena.unpack(sample.cloud);
  return sample.lifted() ? EXIT_SUCCESS : EXIT_FAILURE;
}
