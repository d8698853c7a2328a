// Very many blocks that overlap each other, which threads share.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/errors.h"

namespace ferry::test {
namespace {

struct Window {
  int* items;
  int count;
  int alignment = 1;
};
FERRY_DESCRIBE(Window, (items, array(self.count).align(self.alignment)), count, alignment);

constexpr int many = 40'000;

/// Windows of `width` that start anywhere in the first `reach` numbers.
std::vector<Window> windows_on(std::vector<int>& numbers, int reach, int width) {
  numbers.resize(reach + width);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::mt19937 random(reach);
  std::vector<Window> windows(many);
  for (Window& next : windows) next = {&numbers[random() % reach], width};
  return windows;
}

TEST(Clusters, BecomeOneBlockWhateverTheThreads) {
  for (const int reach : {1, 5, many}) {
    std::vector<int> numbers;
    std::vector<Window> windows = windows_on(numbers, reach, 32);
    windows[many / 2].alignment = 256;
    auto arena = pack(windows, options{.threads = 16});
    EXPECT_EQ(arena.stats().blocks, 3U);
    EXPECT_TRUE(copy_of(arena) == packed_bytes(windows, 1));
    auto& flat = *open<std::vector<Window>>(arena.bytes(), {.threads = 16}).root();
    for (int i = 0; i != many; ++i) ASSERT_EQ(flat[i].items[31], windows[i].items[31]);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(flat[many / 2].items.get()) % 256, 0U);
    flat[7].items[0] = -1;
    arena.unpack(windows);
    EXPECT_EQ(windows[7].items[0], -1);
  }
}

TEST(Clusters, OfAllSizesEndWhereTheirBlocksDo) {
  std::vector<int> numbers;
  std::vector<Window> windows = windows_on(numbers, 4 * many, 3);
  windows[0] = {&numbers[1000], many};
  windows[1] = {&numbers[990 + many], many / 2};
  std::vector<bool> is_used(numbers.size());
  for (const Window& next : windows)
    std::fill_n(is_used.begin() + (next.items - numbers.data()), next.count, true);
  const auto arena = pack(windows, options{.threads = 16});
  EXPECT_EQ(arena.bytes().size(), sizeof(detail::header) + 16 + many * sizeof(Window) +
                                      std::ranges::count(is_used, true) * sizeof(int));
  for (int i = 0; i != many; ++i) ASSERT_EQ((*arena.root())[i].items[2], windows[i].items[2]);
}

TEST(Clusters, RefuseAlignmentsThatCannotBothHold) {
  std::vector<int> numbers;
  std::vector<Window> windows = windows_on(numbers, 9, 32);
  windows[100] = {numbers.data(), 8, 16};
  windows[30'000] = {&numbers[1], 8, 16};
  EXPECT_FERRY_ERROR(pack(windows, options{.threads = 16}), "[30000].items", "cannot be aligned");
}

struct Named {
  std::string name;
  int number;
};
FERRY_DESCRIBE(Named, name, number);

struct Register {
  std::vector<Named> entries;
  std::vector<int*> numbers;
  std::vector<const char*> names;
};
FERRY_DESCRIBE(Register, entries, (numbers, one), (names, c_string));

TEST(Clusters, MayPointAtTheMembersOfAnArray) {
  Register all{std::vector<Named>(many, {"short", 0}), {}, {}};
  for (Named& next : all.entries) {
    all.numbers.push_back(&next.number);
    all.names.push_back(all.names.size() % 2 == 0 ? next.name.c_str()
                                                  : all.entries[0].name.c_str());
  }
  const auto arena = pack(all, options{.threads = 16});
  const auto& flat = *arena.root();
  for (int i = 0; i != many; ++i) {
    ASSERT_EQ(flat.numbers[i].get(), &flat.entries[i].number);
    ASSERT_EQ(flat.names[i].get(), flat.entries[i % 2 == 0 ? i : 0].name.c_str());
  }
}

}  // namespace
}  // namespace ferry::test
