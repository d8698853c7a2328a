// A large capacity costs the link only what is filled.

#include <ferry/cuda/strips.h>

#include <algorithm>
#include <random>

#include "tests/mock_cuda/fluid.h"

namespace {

using namespace fluids;
using fake_cuda::bytes_down;
using fake_cuda::bytes_up;
using Capacity = fake_cuda::test;

constexpr ferry::options<Limit> roomy{.context = {4096}};

void append(ferry::flat<List>& list, int count) {
  for (int i = 0; i < count; ++i) list.items.push_back(i);
}

TEST_F(Capacity, ListsComeBackAsTheirSizesAndOneCopy) {
  std::vector<List> lists(200);
  auto on_gpu = ferry::upload(lists, roomy);
  for (int i = 0; i < 200; ++i) append((*on_gpu.root())[i], i % 9);
  on_gpu.download(lists);
  for (int i = 0; i < 200; ++i) EXPECT_EQ(lists[i].items, counting(i % 9));
  EXPECT_EQ(copies(), 3);
  EXPECT_LT(bytes_up() + bytes_down(), 15'000);
}

TEST_F(Capacity, AFewFullListsDoNotDragTheOthersAlong) {
  std::vector<List> lists(1000);
  auto on_gpu = ferry::upload(lists, roomy);
  for (int i = 0; i < 1000; ++i) append((*on_gpu.root())[i], i % 400 == 399 ? 4096 : 1);
  on_gpu.download(lists);
  for (int i = 0; i < 1000; ++i) EXPECT_EQ(lists[i].items, counting(i % 400 == 399 ? 4096 : 1));
  EXPECT_LT(bytes_down(), on_gpu.stats().bytes_down / 10);
}

TEST_F(Capacity, PartlyFilledListsGoUpShortAndTheRestIsZero) {
  const std::vector<List> lists(200, List{counting(3, 1)});
  auto on_gpu = ferry::upload(lists, roomy);
  EXPECT_LT(bytes_up(), 25'000);
  EXPECT_TRUE(std::ranges::equal(on_gpu.download().image().bytes(),
                                 ferry::pack(lists, roomy).image().bytes()));
}

TEST_F(Capacity, ListsThatAKernelSwappedOrOverfilledAreStillRight) {
  std::vector<List> lists(200);
  auto on_gpu = ferry::upload(lists, roomy);
  auto& device = *on_gpu.root();
  append(device[0], 50);
  swap(device[0].items, device[199].items);
  on_gpu.download(lists);
  EXPECT_EQ(lists[0].items, ints{});
  EXPECT_EQ(lists[199].items, counting(50));

  append(device[7], 5000);
  EXPECT_THROW(on_gpu.download(lists), ferry::overflow);
}

struct Chained {
  ints sizes;
  int* items;
};
FERRY_DESCRIBE(Chained, (sizes, ferry::capacity(1 << 18)),
               (items, ferry::array(self.sizes[0]).capacity(1 << 18)));

TEST_F(Capacity, ACountMayLieInAnotherGrowableArray) {
  ints items(1 << 18);
  Chained chained{{1}, items.data()};
  auto on_gpu = ferry::upload(chained);
  on_gpu.root()->sizes[0] = 3;
  on_gpu.root()->items[2] = 9;
  on_gpu.download(chained);
  EXPECT_EQ(items[2], 9);
}

TEST(Strips, CoverEveryRangeInOrderAndStayInsideTheBlocks) {
  using ferry::detail::filled_range;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<filled_range> ranges;
    std::uint64_t next = 0;
    for (int group = 0; group < 4; ++group) {
      const std::uint64_t pitch = std::uint64_t{1} << (random() % 22);
      for (auto rows = 1 + random() % 40; rows != 0; --rows, next += pitch) {
        const std::uint64_t limit = rows == 1 ? pitch / 2 : pitch;
        ranges.push_back(
            {{next, next + (random() % (limit + 1) >> (random() % 12))}, next + limit});
      }
    }
    const auto strips = ferry::detail::strips_covering(ranges);
    std::uint64_t end = 0;
    for (const auto& strip : strips) {
      ASSERT_GE(strip.begin, std::exchange(end, strip.end()));
    }
    ASSERT_LE(end, ranges.back().limit);
    for (const filled_range& range : ranges) {
      ASSERT_TRUE(range.size() == 0 || std::ranges::any_of(strips, [&](const auto& strip) {
                    if (range.begin < strip.begin || range.end > strip.end()) return false;
                    return strip.rows == 1 ||
                           (range.begin - strip.begin) % strip.pitch + range.size() <= strip.width;
                  }));
    }
  }
}

}  // namespace
