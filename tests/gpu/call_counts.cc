#include "tests/gpu/call_counts.h"

#include <cuda_runtime_api.h>

thread_local gpu_test::call_counts gpu_test::counted;

using gpu_test::counted;

#define WRAP(name, parameters, arguments, count)    \
  extern "C" cudaError_t __real_##name parameters;  \
  extern "C" cudaError_t __wrap_##name parameters { \
    count;                                          \
    return __real_##name arguments;                 \
  }

WRAP(cudaMemcpy, (void* to, const void* from, size_t n, cudaMemcpyKind kind), (to, from, n, kind),
     (++counted.copies, counted.copied_bytes += n))
WRAP(cudaMemcpyAsync, (void* to, const void* from, size_t n, cudaMemcpyKind kind, cudaStream_t s),
     (to, from, n, kind, s), (++counted.copies, counted.copied_bytes += n))
WRAP(cudaMemcpy2DAsync,
     (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
      cudaMemcpyKind kind, cudaStream_t s),
     (to, to_pitch, from, from_pitch, width, rows, kind, s),
     (++counted.copies, counted.copied_bytes += width * rows))
WRAP(cudaMalloc, (void** p, size_t n), (p, n), ++counted.allocations)
WRAP(cudaMallocAsync, (void** p, size_t n, cudaStream_t s), (p, n, s), ++counted.allocations)
WRAP(cudaMallocHost, (void** p, size_t n), (p, n), ++counted.allocations)
WRAP(cudaHostAlloc, (void** p, size_t n, unsigned flags), (p, n, flags), ++counted.allocations)
WRAP(cudaHostRegister, (void* p, size_t n, unsigned flags), (p, n, flags), ++counted.allocations)
WRAP(cudaEventCreateWithFlags, (cudaEvent_t * e, unsigned flags), (e, flags), ++counted.allocations)
WRAP(cudaFree, (void* p), (p), ++counted.allocations)
WRAP(cudaDeviceSynchronize, (), (), ++counted.device_waits)
