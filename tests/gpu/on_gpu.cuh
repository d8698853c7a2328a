#pragma once

#include <ferry/cuda.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/support/errors.h"

namespace gpu_test {

/// Skips without a GPU, and fails a test that leaves a CUDA error behind.
class on_gpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!ferry::has_device()) GTEST_SKIP() << "no GPU";
  }

  void TearDown() override {
    if (IsSkipped()) return;
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }
};

/// A stream that does not wait for the default one.
class stream {
 public:
  stream() { cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking); }
  stream(const stream&) = delete;
  ~stream() { cudaStreamDestroy(handle_); }

  operator cudaStream_t() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

/// The message of the ferry::error that `action` throws.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const ferry::error& failure) {
    return failure.what();
  }
  return "no error";
}

#define EXPECT_ERROR(statement, text) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, gpu_test::error_of([&] { statement; }))

}  // namespace gpu_test
