// Appending, overflow and the spare region.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/errors.h"

namespace {

using ferry::flat;
using ferry::test::copy_of;

struct Bin {
  int* items;
  int count;
};
FERRY_DESCRIBE(Bin, (items, ferry::array(self.count).capacity(3)), count);

template <class T>
std::uint64_t needed(const ferry::arena<T>& arena, T& object) {
  try {
    arena.unpack(object);
  } catch (const ferry::overflow& report) {
    return report.needed();
  }
  return 0;
}

TEST(Append, PointerAndCount) {
  int items[4] = {1, -1, -1, -1};
  Bin bin{items, 1};
  auto arena = ferry::pack(bin);
  flat<Bin>& root = *arena.root();
  EXPECT_TRUE(ferry::push_back(root.items, root.count, 3, 2));
  arena.unpack(bin);
  EXPECT_EQ(bin.count, 2);
  EXPECT_EQ(std::vector(items, items + 4), (std::vector{1, 2, -1, -1}));

  for (int i = 2; i != 5; ++i) EXPECT_EQ(ferry::push_back(root.items, root.count, 3, 9), i < 3);
  EXPECT_FERRY_ERROR(arena.unpack(bin), "Bin.items: needs 5 elements");
  EXPECT_EQ(bin.count, 2);
  EXPECT_EQ(items[2], -1);
}

struct Hit {
  int id = 0;
  std::string name;
};
struct Results {
  std::vector<int> numbers;
  std::list<int> listed;
  std::vector<bool> bits;
  std::vector<Hit> hits;
  std::vector<int> fixed;
};
FERRY_DESCRIBE(Hit, id, name);
FERRY_DESCRIBE(Results, ((numbers, listed, bits, hits), ferry::capacity(3)), fixed);

TEST(Append, ContainersGrowAndShrink) {
  Results results{{1}, {}, {true}, {{1, "first"}}, {1, 2}};
  auto arena = ferry::pack(results);
  flat<Results>& root = *arena.root();
  EXPECT_TRUE(root.numbers.push_back(2) && root.listed.push_back(3) && root.bits.push_back(true));
  root.hits.emplace_back()->id = 2;
  root.fixed.pop_back();
  arena.unpack(results);
  EXPECT_EQ(results.numbers, (std::vector{1, 2}));
  EXPECT_EQ(results.listed, std::list{3});
  EXPECT_EQ(results.bits, (std::vector{true, true}));
  ASSERT_EQ(results.hits.size(), 2U);
  EXPECT_TRUE(results.hits[0].name == "first" && results.hits[1].id == 2);
  EXPECT_EQ(results.fixed, std::vector{1});
}

TEST(Append, PastCapacityWritesNothingAndReportsTheSizeNeeded) {
  Results results{{1, 2, 3}, {4}, {}, {}, {5}};
  auto arena = ferry::pack(results);
  auto& numbers = arena.root()->numbers;
  const auto before = copy_of(arena);
  for (int i = 0; i != 4; ++i) EXPECT_FALSE(numbers.push_back(9));
  EXPECT_EQ(numbers.size(), 3U);
  EXPECT_FERRY_ERROR(arena.unpack(results), "Results.numbers: needs 7 elements");
  EXPECT_EQ(needed(arena, results), 7U);
  numbers.resize(3);
  EXPECT_EQ(copy_of(arena), before);
}

TEST(Append, WithoutACapacityIsAnError) {
  Results results;
  auto arena = ferry::pack(results);
  EXPECT_FALSE(arena.root()->fixed.push_back(1));
  EXPECT_FERRY_ERROR(arena.unpack(results), "Results.fixed", "ferry::capacity");
}

struct Tree {
  std::string name;
  std::vector<int> values;
  std::unique_ptr<Tree> child;
  std::shared_ptr<int> shared;
  int* raw = nullptr;
};
FERRY_DESCRIBE(Tree, name, values, child, shared, (raw, ferry::one));

TEST(Spare, AllocationsComeBackAsHostObjects) {
  Tree tree;
  auto arena = ferry::pack(tree, ferry::options{.spare = 1024});
  const ferry::spare spare = arena.spare();
  flat<Tree>& child = *(arena.root()->child = spare.allocate<flat<Tree>>());
  ASSERT_TRUE(spare.assign(child.name, 1) && spare.assign(child.values, 2));
  child.name[0] = 'c';
  child.raw = &child.values[1];
  *(child.shared = arena.root()->shared = spare.allocate<int>()) = 8;
  for (int round = 0; round != 2; ++round) {
    child.values[1] = round;
    arena.unpack(tree);
    EXPECT_EQ(tree.child->name, "c");
    EXPECT_EQ(tree.child->values, (std::vector{0, round}));
    EXPECT_EQ(tree.child->raw, &tree.child->values[1]);
    EXPECT_EQ(*tree.shared, 8);
    EXPECT_EQ(tree.shared.use_count(), 2);
  }
}

TEST(Spare, OverflowReportsASizeThatIsEnough) {
  Tree tree;
  auto small = ferry::pack(tree, ferry::options{.spare = 64});
  EXPECT_FALSE(small.spare().assign(small.root()->values, 100));
  auto enough = ferry::pack(tree, ferry::options{.spare = needed(small, tree)});
  EXPECT_TRUE(enough.spare().assign(enough.root()->values, 100));
  EXPECT_EQ(enough.spare().allocate<char>(), nullptr);
}

TEST(Spare, AbsurdRequestsFail) {
  auto arena = ferry::pack(Tree{}, ferry::options{.spare = 64});
  EXPECT_FALSE(arena.spare().assign(arena.root()->name, SIZE_MAX));
  EXPECT_EQ(arena.spare().allocate<double>(SIZE_MAX / 4), nullptr);
  EXPECT_FERRY_ERROR(ferry::pack(Tree{}, ferry::options{.spare = SIZE_MAX}), "limit");
}

TEST(Spare, RawPointerCannotOwnItsMemory) {
  Tree tree;
  auto arena = ferry::pack(tree, ferry::options{.spare = 64});
  arena.root()->raw = arena.spare().allocate<int>();
  EXPECT_FERRY_ERROR(arena.unpack(tree), "Tree.raw", "smart pointer");
  auto without = ferry::pack(tree);
  EXPECT_FERRY_ERROR(without.spare(), "no spare region");
}

}  // namespace
