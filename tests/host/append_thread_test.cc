// Many threads append and allocate at once.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

#include "tests/support/errors.h"

namespace {

constexpr int threads = 4;
constexpr int each = 2000;
constexpr int total = threads * each;

struct Results {
  int room;
  std::vector<int> numbers;
  int count;
  int* items;
  std::vector<bool> seen;
  std::vector<std::unique_ptr<int>> made;
};
FERRY_DESCRIBE(Results, room, (numbers, ferry::capacity(self.room)), count,
               (items, ferry::array(self.count).capacity(self.room)), seen, made);

class Appending : public testing::Test {
 protected:
  ferry::arena<Results> run(int room) {
    results.room = room;
    auto arena = ferry::pack(results, ferry::options{.spare = std::size_t{16} * total});
    const auto work = [&root = *arena.root(), spare = arena.spare()](int first) {
      for (int i = first; i < total; i += threads) {
        root.numbers.push_back(i);
        ferry::push_back(root.items, root.count, root.room, i);
        root.seen[i] = true;
        *(root.made[i] = spare.allocate<int>()) = i;
      }
    };
    std::vector<std::thread> workers(threads);
    for (int i = 0; i != threads; ++i) workers[i] = std::thread(work, i);
    for (std::thread& worker : workers) worker.join();
    return arena;
  }

  std::vector<int> items = std::vector<int>(total);
  Results results{
      0, {}, 0, items.data(), std::vector<bool>(total), std::vector<std::unique_ptr<int>>(total)};
};

TEST_F(Appending, LosesNothing) {
  run(total).unpack(results);
  std::vector<int> expected(total);
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::sort(results.numbers);
  std::ranges::sort(items);
  EXPECT_EQ(results.numbers, expected);
  EXPECT_EQ(items, expected);
  EXPECT_EQ(results.seen, std::vector(total, true));
  for (const int i : expected) ASSERT_EQ(*results.made[i], i);
}

TEST_F(Appending, CountsWhatDidNotFit) {
  const auto arena = run(each);
  EXPECT_EQ(arena.root()->numbers.size(), std::size_t{each});
  EXPECT_EQ(arena.root()->count, total);
  EXPECT_FERRY_ERROR(arena.unpack(results), "needs 8000 elements");
}

}  // namespace
