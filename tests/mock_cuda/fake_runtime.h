#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <string_view>

/// A CUDA runtime with two devices whose memory is host memory, so tests play the kernels' part
/// with ordinary code. Queued work runs as late as CUDA allows: when something waits for it. A
/// copy outside a live allocation, or a free of anything else, fails the current test.
namespace fake_cuda {

/// Calls since `clear_counts`, of the functions whose names start with `prefix`.
int calls(std::string_view prefix);

/// Bytes that copies since `clear_counts` were asked to move.
std::size_t bytes_up();
std::size_t bytes_down();

void clear_counts();

/// What is allocated now.
std::size_t device_bytes();
std::size_t pinned_bytes();
std::size_t live_events();

/// Makes the `n`th call from now fail, counting from 1. Zero fails none.
void fail_call(int n, cudaError_t status = cudaErrorUnknown);

/// Whether the failure that `fail_call` set up is still to come.
bool failure_pending();

/// Makes every call fail, as a lost device or a failed kernel does, until given cudaSuccess.
void fail_all(cudaError_t status);

void set_device_capacity(std::size_t bytes);

/// Queues `kernel` on `stream`, or adds it to the graph being captured.
void launch(cudaStream_t stream, std::function<void()> kernel);

/// Whether this thread is inside the fake runtime, whose own allocations tests do not fail.
bool is_running();

/// Starts each test afresh, and checks that it leaks nothing.
class test : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  cudaStream_t stream = nullptr;
};

}  // namespace fake_cuda
