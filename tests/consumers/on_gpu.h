#pragma once

#include <cuda_runtime_api.h>
#include <ferry/cuda.h>

#include <cstdlib>
#include <iostream>

/// The exit status for a round trip, which must succeed on a GPU and throw ferry::error without
/// one.
template <class RoundTrip>
int check_on_gpu(RoundTrip round_trip) {
  int gpus = 0;
  const bool has_gpu = cudaGetDeviceCount(&gpus) == cudaSuccess && gpus > 0;
  try {
    return round_trip() && has_gpu ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const ferry::error& error) {
    std::cerr << error.what() << '\n';
    return has_gpu ? EXIT_FAILURE : EXIT_SUCCESS;
  }
}
