// Members that travel one way, or neither.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <map>
#include <vector>

namespace {

using ferry::flat;

constexpr int length = 1000;
constexpr std::size_t block = length * sizeof(int);

struct Step {
  const int* constant;
  std::vector<int> input;
  std::vector<int> both;
  int* output;
  std::vector<int> scratch;
  int setting;
  int result;
};
FERRY_DESCRIBE(Step, (constant, ferry::array(length)), ((input, setting), ferry::in), both,
               (output, ferry::array(length).out()), (scratch, ferry::scratch),
               (result, ferry::out));

class Directions : public testing::Test {
 protected:
  std::vector<int> constant = std::vector(length, 1);
  std::vector<int> output = constant;
  Step step{constant.data(), constant, constant, output.data(), constant, 1, 1};
};

TEST_F(Directions, OutputAndScratchStartAsZero) {
  const auto arena = ferry::pack(step);
  const flat<Step>& root = *arena.root();
  EXPECT_EQ(root.constant[9] + root.input[9] + root.both[9] + root.setting, 4);
  EXPECT_EQ(root.output[9] + root.scratch[9] + root.result, 0);
  EXPECT_EQ(root.scratch.size(), step.scratch.size());
}

TEST_F(Directions, InputAndScratchAreNotReadBack) {
  auto arena = ferry::pack(step);
  flat<Step>& root = *arena.root();
  root.input[9] = root.both[9] = root.output[9] = root.scratch[9] = root.setting = root.result = 2;
  Step other = step;
  for (Step* const into : {&other, &step}) {
    arena.unpack(*into);
    EXPECT_EQ(into->input[9] + into->scratch[9] + into->setting, 3);
    EXPECT_EQ(into->both[9] + output[9] + into->result, 6);
  }
}

TEST_F(Directions, EachWayMovesOnlyItsBlocks) {
  const ferry::statistics stats = ferry::pack(step).stats();
  EXPECT_EQ(stats.bytes / block, 5U);
  EXPECT_EQ(stats.bytes_up / block, 3U);
  EXPECT_EQ(stats.bytes_down / block, 2U);
}

TEST_F(Directions, BlockIsInputOnlyIfEveryPathSaysSo) {
  step.constant = step.output;
  auto arena = ferry::pack(step);
  EXPECT_EQ(arena.root()->constant[9], 1);
  arena.root()->output[9] = 2;
  arena.unpack(step);
  EXPECT_EQ(output[9], 2);
}

struct Tally {
  std::map<int, int> counts;
};
FERRY_DESCRIBE(Tally, (counts, ferry::out));

TEST_F(Directions, MapsAlwaysGoUp) {
  Tally tally{{{1, 0}, {2, 0}}};
  auto arena = ferry::pack(tally);
  ASSERT_TRUE(arena.root()->counts.contains(2));
  arena.root()->counts.find(2)->second = 5;
  arena.unpack(tally);
  EXPECT_EQ(tally.counts.at(2), 5);
}

struct Inner {
  int value;
  int* target;
};
struct Outer {
  const Inner* shallow;
  Inner* deep;
};
FERRY_DESCRIBE(Inner, value, (target, ferry::one));
FERRY_DESCRIBE(Outer, (shallow, ferry::one), (deep, ferry::one.in()));

TEST_F(Directions, ConstIsShallowAndInIsDeep) {
  int targets[] = {1, 1};
  Inner shallow{1, targets};
  Inner deep{1, targets + 1};
  Outer outer{&shallow, &deep};
  auto arena = ferry::pack(outer);
  *arena.root()->shallow->target = *arena.root()->deep->target = 2;
  shallow.value = 5;
  arena.unpack(outer);
  EXPECT_EQ(targets[0], 2);
  EXPECT_EQ(targets[1], 1);
  EXPECT_EQ(shallow.value, 5);
}

}  // namespace
