#include <ferry/base/sample_sort.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <random>
#include <vector>

namespace ferry::detail {
namespace {

struct numbered {
  std::uint64_t begin;
  std::size_t position;

  auto operator<=>(const numbered&) const = default;
};

TEST(SampleSort, IsStableAndKeepsEqualStartsInOnePart) {
  std::mt19937_64 random(1);
  for (const std::size_t count : {0, 20, 9000, 200'000}) {
    for (const std::uint64_t different : {1, 3, 1 << 30}) {
      raw_vector<numbered> all;
      for (std::size_t i = 0; i != count; ++i) all.push_back({random() % different << 8, i});
      std::vector expected(all.begin(), all.end());
      std::ranges::sort(expected);
      std::atomic<std::uint64_t> parts = 0;
      sort_on_threads(all, 16, [&](std::span<numbered> part) { parts += part.empty() ? 0 : 1; });
      EXPECT_TRUE(std::ranges::equal(all, expected));
      EXPECT_LE(parts, different);
    }
  }
}

}  // namespace
}  // namespace ferry::detail
