#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <vector>

#include "bench/harness/meter.h"
#include "bench/workloads/bins.h"

namespace bench {

/// The classic deep copy: cudaMalloc and cudaMemcpy for each array, and cudaFree in the end.
class device_copies {
 public:
  /// The device address of a new copy of `count` values.
  template <class T>
  T* add(const T* values, std::size_t count) {
    return static_cast<T*>(add_bytes(values, count * sizeof(T)));
  }

 private:
  void* add_bytes(const void* source, std::size_t bytes);

  std::vector<std::unique_ptr<void, decltype(&cudaFree)>> blocks_;
};

/// A checked cudaMemcpy.
void copy_bytes(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);

/// The `count` values at a device address.
template <class T>
std::vector<T> fetch_array(const T* on_device, std::size_t count) {
  std::vector<T> values(count);
  copy_bytes(values.data(), on_device, count * sizeof(T), cudaMemcpyDeviceToHost);
  return values;
}

/// Times the classic deep copy of a table.
void time_copy_per_member(meter& meter, bins_workload& data);

#if CUDART_VERSION >= 12080
/// Times one cudaMemcpyBatchAsync of all a table's arrays, into one allocation.
void time_batched_copy(meter& meter, bins_workload& data);
#endif

}  // namespace bench
