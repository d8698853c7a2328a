#pragma once

#include <ferry/cuda.h>
#include <ferry/ferry.h>

#include <cuda/atomic>
#include <stdexcept>

namespace examples {

/// The threads that share one item: a warp on the GPU, and a single thread on the CPU.
struct Team {
  int rank;
  int size;

  /// Waits for the whole team, whose earlier writes are then visible.
  FERRY_HD void sync() const { NV_IF_TARGET(NV_IS_DEVICE, (__syncwarp();)) }
};

/// Access to a value that other threads use at the same time.
template <class T>
FERRY_HD auto atomic(T& value) {
  return cuda::atomic_ref<T, cuda::thread_scope_device>(value);
}
inline constexpr auto relaxed = cuda::memory_order_relaxed;

template <auto Step, class... Args>
__global__ void thread_per_item(unsigned count, Args... args) {
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item < count) Step(item, args...);
}

template <auto Step, class... Args>
__global__ void warp_per_item(unsigned count, Args... args) {
  const unsigned item = blockIdx.x * blockDim.y + threadIdx.y;
  if (item < count) Step(item, Team{static_cast<int>(threadIdx.x), warpSize}, args...);
}

/// Runs the examples' __host__ __device__ functions as kernels, or in loops when there is no GPU.
struct Processor {
  bool gpu;
  cudaStream_t stream = nullptr;

  /// Flattens `object`, gives `work` its flat root, and brings the changes back.
  template <class T, class Work>
  void round_trip(T& object, Work work) const {
    if (gpu) {
      auto on_gpu = ferry::upload(object);
      work(on_gpu.root());
      on_gpu.download(object);
    } else {
      auto arena = ferry::pack(object);
      work(arena.root());
      arena.unpack(object);
    }
  }

  /// Calls Step(item, args...) for each item below `count`.
  template <auto Step, class... Args>
  void for_each(unsigned count, Args... args) const {
    if (!gpu) {
      for (unsigned item = 0; item < count; ++item) Step(item, args...);
    } else if (count > 0) {
      thread_per_item<Step><<<(count + 127) / 128, 128, 0, stream>>>(count, args...);
      throw_if_failed(cudaGetLastError());
    }
  }

  /// Has a team call Step(item, team, args...) for each item below `count`.
  template <auto Step, class... Args>
  void for_each_in_teams(unsigned count, Args... args) const {
    if (!gpu) {
      for (unsigned item = 0; item < count; ++item) Step(item, Team{0, 1}, args...);
    } else if (count > 0) {
      warp_per_item<Step><<<(count + 3) / 4, dim3(32, 4), 0, stream>>>(count, args...);
      throw_if_failed(cudaGetLastError());
    }
  }

  /// Waits for the steps so far.
  void wait() const {
    if (gpu) throw_if_failed(cudaStreamSynchronize(stream));
  }

  /// Waits for the steps so far, and reads one value of the arena.
  template <class T>
  T read(const T* address) const {
    if (!gpu) return *address;
    T value;
    wait();
    throw_if_failed(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
    return value;
  }

 private:
  static void throw_if_failed(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
  }
};

}  // namespace examples
