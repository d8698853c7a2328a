// Deques and lists of dense values are copied by value, unless something could point at one.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <deque>
#include <list>
#include <optional>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/bytes.h"

namespace ferry::test {
namespace {

struct Queues {
  std::deque<float> floats;
  std::list<int> results;
  std::deque<bool> flags;
  std::list<short> inputs;
};
FERRY_DESCRIBE(Queues, floats, (results, ferry::capacity(4)), flags, (inputs, ferry::in));

Queues make_queues() { return {{1, 2, 3}, {4}, {true, false}, {5, 6}}; }

TEST(Gathered, NeedNoRecordForEachValue) {
  Queues queues{std::deque<float>(5000, 1), {}, {}, {}};
  queues.floats.push_front(2);
  const auto packed = pack(queues);
  EXPECT_EQ(packed.image().plan()->records().size(), 5U);
  EXPECT_EQ(packed.root()->floats[0], 2);
  EXPECT_EQ(packed.root()->floats[5000], 1);
}

TEST(Gathered, ComeBackIntoTheSameElements) {
  Queues queues = make_queues();
  const float* const second = &queues.floats[1];
  auto packed = pack(queues);
  packed.root()->floats[1] = 7;
  packed.root()->inputs[0] = 8;
  queues.floats[0] = 9;
  packed.unpack(queues);
  EXPECT_EQ(queues.floats, (std::deque<float>{1, 7, 3}));
  EXPECT_EQ(queues.inputs.front(), 5);

  packed.root()->results.push_back(10);
  queues.floats.push_back(11);
  packed.unpack(queues);
  EXPECT_EQ(queues.results, (std::list{4, 10}));
  EXPECT_EQ(queues.floats, (std::deque<float>{1, 7, 3}));
  EXPECT_EQ(second, &queues.floats[1]);
}

TEST(Gathered, AreNotWrittenAgainFromStaleValues) {
  Queues queues = make_queues();
  const auto root = detail::root_of<none>(queues);
  const detail::plan planned({&root, 1}, {});
  EXPECT_TRUE(planned.matches({&root, 1}));
  queues.floats[2] = 0;
  EXPECT_FALSE(planned.matches({&root, 1}));
  EXPECT_TRUE(planned.matches({&root, 1}, detail::plan::match::shape));
}

TEST(Gathered, AreVerifiedAsStrictlyAsRecords) {
  EXPECT_GT(count_refusals_by_open(make_queues), 30);
}

struct Marked {
  std::deque<float> values;
  float* mark = nullptr;
};
FERRY_DESCRIBE(Marked, values, (mark, ferry::one));

TEST(Gathered, KeepAPointerToAnElement) {
  Marked marked{{1, 2, 3}};
  marked.mark = &marked.values[1];
  auto packed = pack(marked);
  EXPECT_EQ(packed.root()->mark.get(), &packed.root()->values[1]);
  packed.root()->mark = &packed.root()->values[2];
  packed.unpack(marked);
  EXPECT_EQ(marked.mark, &marked.values[2]);
}

struct Shelf {
  std::list<int> items;
};
FERRY_DESCRIBE(Shelf, items);

struct Store {
  std::vector<Shelf> shelves;
  std::optional<Shelf> spare;
  Shelf* chosen[2];
};
FERRY_DESCRIBE(Store, shelves, spare, (chosen, ferry::one));

TEST(Gathered, StayOneArrayWhenTheirHolderIsShared) {
  Store store{{{{1}}, {{2, 3}}}, Shelf{{4}}, {}};
  store.chosen[0] = &store.shelves[1];
  store.chosen[1] = &*store.spare;
  auto packed = pack(store);
  packed.root()->chosen[0]->items[1] = 5;
  packed.root()->chosen[1]->items[0] = 6;
  open<Store>(packed.bytes());
  packed.unpack(store);
  EXPECT_EQ(store.shelves[1].items, (std::list{2, 5}));
  EXPECT_EQ(store.spare->items, std::list{6});
}

}  // namespace
}  // namespace ferry::test
