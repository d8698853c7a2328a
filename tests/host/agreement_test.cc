// A layout that differs between two source files is caught, not misread.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <vector>

#include "tests/host/two_layouts.h"
#include "tests/support/errors.h"

namespace two_layouts {
namespace {

TEST(Agreement, DifferentLayoutsAreCaught) {
  EXPECT_FERRY_ERROR(ferry::pack(Aligned{}),
                     "Aligned: its layout differs between two source files");
  EXPECT_FERRY_ERROR(ferry::pack(std::vector<Reordered>{}), "Reordered: its layout differs");
  EXPECT_FERRY_ERROR(ferry::pack(Retyped{}), "its layout differs");
}

TEST(Agreement, EqualLayoutsPass) {
  auto arena = ferry::pack(Same{{7}});
  EXPECT_EQ(kernel(nullptr, nullptr, nullptr, arena.root()), 7);
}

}  // namespace
}  // namespace two_layouts
