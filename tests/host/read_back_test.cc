// Read-back after kernels, or the host, have changed links and sizes.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/errors.h"

namespace {

using ferry::flat;
using ferry::test::packed_bytes;
using ferry::test::scribble;

struct Row {
  int size;
  int* values;
};
struct Table {
  Row rows[2];
  int* selected;
  std::vector<int> owned[2];
  bool done;
};
FERRY_DESCRIBE(Row, size, (values, ferry::array(self.size)));
FERRY_DESCRIBE(Table, rows, (selected, ferry::one), owned, done);

class ReadBack : public testing::Test {
 protected:
  /// Also changes a value, which must not come back.
  void expect_refused(std::initializer_list<std::string_view> texts) {
    root.owned[1][0] = 99;
    const auto before = packed_bytes(table);
    const int* const buffer = table.owned[0].data();
    EXPECT_TRUE(ferry::test::fails_with([&] { arena.unpack(table); }, texts));
    EXPECT_EQ(packed_bytes(table), before);
    EXPECT_EQ(table.owned[0].data(), buffer);
  }

  std::vector<int> first = {1, 2};
  std::vector<int> second = {3, 4, 5};
  Table table{{{2, first.data()}, {3, second.data()}}, nullptr, {{6}, {7, 8}}, false};
  ferry::arena<Table> arena = ferry::pack(table);
  flat<Table>& root = *arena.root();
};

TEST_F(ReadBack, RepointedLinkGivesItsNewTargetsHostAddress) {
  root.selected = &root.rows[1].values[2];
  arena.unpack(table);
  EXPECT_EQ(table.selected, &second[2]);
  root.selected = &root.rows[1].size;
  arena.unpack(table);
  EXPECT_EQ(table.selected, &table.rows[1].size);
  root.selected = nullptr;
  arena.unpack(table);
  EXPECT_EQ(table.selected, nullptr);
}

TEST_F(ReadBack, SwapsComeBackAnyNumberOfTimes) {
  for (int round = 1; round != 5; ++round) {
    swap(root.rows[0], root.rows[1]);
    swap(root.owned[0], root.owned[1]);
    root.rows[round % 2].values[0] = round;
    root.selected = root.owned[round % 2].data();
    for (int repeat = 0; repeat != 2; ++repeat) {
      arena.unpack(table);
      EXPECT_EQ(table.rows[round % 2].values, first.data());
      EXPECT_EQ(first, (std::vector{round, 2}));
      EXPECT_EQ(second, (std::vector{3, 4, 5}));
      EXPECT_EQ(table.owned[round % 2], std::vector{6});
      EXPECT_EQ(table.selected, table.owned[round % 2].data());
    }
  }
}

TEST_F(ReadBack, ArrayMayBecomePartOfAnother) {
  root.rows[0].values = root.rows[1].values + 1;
  root.rows[0].values[0] = 40;
  arena.unpack(table);
  EXPECT_EQ(table.rows[0].values, &second[1]);
  EXPECT_EQ(second[1], 40);
  EXPECT_EQ(first, (std::vector{1, 2}));
}

TEST_F(ReadBack, GoesIntoOtherObjects) {
  std::vector<int> storage(5);
  Table other{{{2, storage.data()}, {3, &storage[2]}}, nullptr, {}, false};
  root.rows[0].values[0] = 10;
  arena.unpack(other);
  EXPECT_EQ(storage, (std::vector{10, 2, 3, 4, 5}));
  EXPECT_EQ(other.owned[1], table.owned[1]);
  EXPECT_EQ(first[0], 1);

  other.rows[1].size = 2;
  EXPECT_FERRY_ERROR(arena.unpack(other), "Table.rows[1].values", "no memory for its 3 elements");
}

TEST_F(ReadBack, NeverWritesWhereTheObjectNoLongerLeads) {
  std::vector<int> replacement(2);
  table.rows[0].values = replacement.data();
  table.owned[1] = std::vector<int>(100);
  root.rows[0].values[0] = 10;
  arena.unpack(table);
  EXPECT_EQ(first[0], 1);
  EXPECT_EQ(replacement, (std::vector{10, 2}));
  EXPECT_EQ(table.owned[1], (std::vector{7, 8}));
}

TEST_F(ReadBack, RefusesALinkOutOfTheArena) {
  root.selected = first.data();
  expect_refused({"Table.selected", "out of the arena"});
}

TEST_F(ReadBack, RefusesACountBeyondItsArray) {
  root.rows[0].size = 3;
  expect_refused({"Table.rows["});
  root.rows[0].size = 1 << 30;
  expect_refused({"Table.rows[0].values", "out of the arena"});
  root.rows[0].size = -1;
  expect_refused({"Table.rows[0].values", "negative"});
}

TEST_F(ReadBack, RefusesNullWithACount) {
  root.rows[1].values = nullptr;
  expect_refused({"Table.rows[1].values: null with a count of 3"});
}

TEST_F(ReadBack, RefusesTwoVectorsWithTheSameElements) {
  root.owned[0] = root.owned[1];
  expect_refused({"Table.owned[1]", "only one may own it"});
}

TEST_F(ReadBack, RefusesABoolThatIsNeither) {
  scribble(root.done, char{2});
  expect_refused({"neither 0 nor 1"});
}

/// Has no move constructor, so a vector that grows copies it.
template <class Member>
struct Copied {
  Copied() = default;
  Copied(const Copied&) = default;
  Copied& operator=(const Copied&) = default;
  ~Copied() = default;
  Member member = {};
};
template <class Element>
struct Growing {
  std::vector<Element> elements;
  int* stray = nullptr;
};
FERRY_DESCRIBE_TEMPLATE((class Member), (Copied<Member>), member);
FERRY_DESCRIBE_TEMPLATE((class Element), (Growing<Element>), (elements, ferry::capacity(8)),
                        (stray, ferry::one));

template <class Element>
void expect_buffer_survives_an_error() {
  Growing<Element> growing{std::vector<Element>(1)};
  const Element* const buffer = growing.elements.data();
  auto arena = ferry::pack(growing, ferry::options{.spare = 16});
  arena.root()->elements.resize(8);
  arena.root()->stray = arena.spare().template allocate<int>();
  EXPECT_FERRY_ERROR(arena.unpack(growing), ".stray");
  EXPECT_EQ(growing.elements.data(), buffer);
  EXPECT_EQ(growing.elements.size(), 1U);
  arena.root()->stray = nullptr;
  arena.unpack(growing);
  EXPECT_EQ(growing.elements.size(), 8U);
}

TEST_F(ReadBack, ErrorLeavesElementsAtTheirAddresses) {
  expect_buffer_survives_an_error<std::string>();
  expect_buffer_survives_an_error<std::deque<int>>();
  expect_buffer_survives_an_error<Copied<std::string>>();
}

TEST_F(ReadBack, RefusesToCopyElementsThatMayOwnRawArrays) {
  Growing<Copied<Growing<int>>> growing;
  growing.elements.resize(1);
  auto grown = ferry::pack(growing);
  grown.root()->elements.resize(8);
  EXPECT_FERRY_ERROR(grown.unpack(growing), ".elements", "reserve()");
  growing.elements.reserve(8);
  grown.unpack(growing);
  EXPECT_EQ(growing.elements.size(), 8U);
}

struct FixedLength {
  const int length;
  int* values;
};
FERRY_DESCRIBE(FixedLength, length, (values, ferry::array(self.length)));

TEST_F(ReadBack, RefusesAnotherArrayBehindACountThatStays) {
  int shorter[] = {1};
  int longer[] = {2, 3, 4};
  FixedLength both[] = {{1, shorter}, {3, longer}};
  auto arena = ferry::pack(both);
  swap((*arena.root())[0], (*arena.root())[1]);
  EXPECT_THROW(arena.unpack(both), ferry::error);
  EXPECT_EQ(both[0].values, shorter);
  EXPECT_EQ(both[1].values, longer);
}

}  // namespace
