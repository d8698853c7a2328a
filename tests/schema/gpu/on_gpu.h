#pragma once

#include <ferry/cuda/device.h>
#include <gtest/gtest.h>

namespace schema_test {

/// Skips without a GPU.
class on_gpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!ferry::has_device()) GTEST_SKIP() << "no GPU";
  }
};

}  // namespace schema_test
