// The plainest use: pack, change through accessors, unpack.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tests/support/bytes.h"

namespace {

using ferry::flat;
using ferry::test::packed_bytes;

struct Point {
  float* xyz;
};
struct Cloud {
  unsigned size;
  Point* points;
  std::vector<std::string> labels;
};
FERRY_DESCRIBE(Point, (xyz, ferry::array(3)));
FERRY_DESCRIBE(Cloud, size, (points, ferry::array(self.size)), labels);

class Pack : public testing::Test {
 protected:
  float first[3] = {1, 2, 3};
  float second[3] = {4, 5, 6};
  Point points[2] = {{first}, {second}};
  Cloud cloud{2, points, {"short", "a label too long to lie inside its string"}};
};

TEST_F(Pack, RoundTripKeepsHostPointers) {
  auto arena = ferry::pack(cloud);
  flat<Cloud>* const root = arena.root();
  for (unsigned i = 0; i != root->size; ++i) root->points[i].xyz[2] += 1;
  root->labels[0][0] = 'S';
  EXPECT_EQ(first[2], 3);

  arena.unpack(cloud);
  EXPECT_EQ(first[2], 4);
  EXPECT_EQ(second[2], 7);
  EXPECT_EQ(cloud.labels[0], "Short");
  EXPECT_EQ(cloud.points, points);
  EXPECT_EQ(points[1].xyz, second);
}

TEST_F(Pack, BytesMeanTheSameAtAnotherAddress) {
  const auto bytes = packed_bytes(cloud);
  const auto view = ferry::open<Cloud>(bytes);
  EXPECT_EQ(view.root()->points[1].xyz[0], 4);
  EXPECT_TRUE(view.root()->labels[1] == cloud.labels[1]);
  EXPECT_TRUE(ferry::test::lies_in(view.root()->points[1].xyz, bytes));
}

TEST_F(Pack, BytesDoNotDependOnHostAddresses) {
  float swapped[2][3] = {{4, 5, 6}, {1, 2, 3}};
  Point others[2] = {{swapped[1]}, {swapped[0]}};
  EXPECT_EQ(packed_bytes(Cloud{2, others, cloud.labels}), packed_bytes(cloud));
}

TEST_F(Pack, RootSurvivesAMoveOfTheArena) {
  auto arena = ferry::pack(cloud);
  const auto* const root = arena.root();
  const ferry::arena<Cloud> moved = std::move(arena);
  EXPECT_EQ(moved.root(), root);
  EXPECT_EQ(moved.stats().bytes, moved.bytes().size());
}

template <class Arena>
concept gives_root = requires { std::declval<Arena>().root(); };
static_assert(gives_root<ferry::arena<Cloud>&> && !gives_root<ferry::arena<Cloud>>);
static_assert(!gives_root<const ferry::arena<Cloud>>);
static_assert(std::is_base_of_v<std::runtime_error, ferry::error>);

TEST_F(Pack, SpanIsARoot) {
  auto arena = ferry::pack(std::span<Point>(points));
  (*arena.root())[1].xyz[0] = 40;
  arena.unpack(std::span<Point>(points));
  EXPECT_EQ(second[0], 40);
}

TEST_F(Pack, VectorsScalarsAndArraysAreRoots) {
  std::vector<std::vector<int>> rows = {{1}, {}, {2, 3}};
  auto of_rows = ferry::pack(rows);
  of_rows.root()->back().back() = 30;
  of_rows.unpack(rows);
  EXPECT_EQ(rows, (std::vector<std::vector<int>>{{1}, {}, {2, 30}}));

  double number = 1;
  auto of_number = ferry::pack(number);
  *of_number.root() = 2;
  of_number.unpack(number);
  EXPECT_EQ(number, 2);

  auto of_array = ferry::pack(points);
  (*of_array.root())[0].xyz[0] = 10;
  of_array.unpack(points);
  EXPECT_EQ(first[0], 10);
}

TEST_F(Pack, EmptyRootsMakeTheRoundTrip) {
  std::vector<Point> none;
  const auto arena = ferry::pack(none);
  EXPECT_TRUE(ferry::open<std::vector<Point>>(arena.bytes()).root()->empty());
  arena.unpack(none);
  EXPECT_TRUE(none.empty());
}

struct Padded {
  char tag;
  double value;
  short rest;
};
struct Holder {
  char tag;
  Padded inside;
  Padded* outside;
};
FERRY_DESCRIBE(Holder, tag, inside, (outside, ferry::array(2)));
static_assert(std::is_same_v<flat<Padded>, Padded>);

std::vector<std::byte> packed_over(int garbage) {
  Padded outside[2];
  Holder holder;
  std::memset(outside, garbage, sizeof(outside));
  std::memset(&holder, garbage, sizeof(holder));
  for (Padded* next : {&outside[0], &outside[1], &holder.inside}) {
    next->tag = 1;
    next->value = 2;
    next->rest = 3;
  }
  holder.tag = 4;
  holder.outside = outside;
  return packed_bytes(holder);
}

TEST_F(Pack, PaddingIsZero) { EXPECT_EQ(packed_over(0xff), packed_over(0)); }

}  // namespace
