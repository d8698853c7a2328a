// A plan that keeps a graph of nodes must do exactly what one with a record for every slot does.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_set>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/bytes.h"
#include "tests/support/errors.h"
#include "tests/support/knots.h"

namespace {

using ferry::test::expect_same_plans;
using ferry::test::Knot;
using ferry::test::knots;
using ferry::test::Net;

constexpr std::size_t anywhere = 1 << 20;

TEST(Nodes, GiveTheSamePlanAsRecords) {
  struct shape {
    std::size_t count, trees, reach;
  };
  for (const unsigned threads : {1, 16}) {
    for (const auto [count, trees, reach] :
         {shape{1, 1, 1}, {700, 1, 1}, {900, 2, 40}, {5000, 5000, 1}, {20'000, 3, anywhere}}) {
      SCOPED_TRACE(testing::Message() << count << " on " << threads);
      knots data(count, trees, reach);
      expect_same_plans(*data.all[0], threads, true);
      data.net.notes.resize(count % 3 * 40, {'a', 'b', 'c'});
      expect_same_plans(data.net, threads);
      data.tangle();
      expect_same_plans(data.net, threads);
      expect_same_plans(*data.all[0], threads, true);
    }
  }
}

struct Step {
  Step* next;
  Step* other;
};
FERRY_DESCRIBE(Step, ((next, other), ferry::one));

struct Ends {
  Step* first;
  Step* last;
};
FERRY_DESCRIBE(Ends, ((first, last), ferry::one));

TEST(Nodes, FindRepeatsThatAreNearWithoutASetAndFarOnesWithIt) {
  std::vector<Step> steps(3000);
  Ends ends{&steps.front(), &steps.back()};
  std::atomic<bool>& are_far = ferry::detail::root_type_of<Ends, void>().has_far_repeats;
  const auto starts_again = [&](auto other_of) {
    for (std::size_t i = 0; i != steps.size(); ++i)
      steps[i] = {&steps[(i + 1) % steps.size()], &steps[other_of(i) % steps.size()]};
    are_far = false;
    expect_same_plans(ends, 16);
    const auto arena = ferry::pack(ends);
    EXPECT_EQ(arena.stats().blocks, steps.size() + 1);
    ferry::open<Ends>(arena.bytes());
    return are_far.load();
  };
  EXPECT_FALSE(starts_again([&](std::size_t i) { return i + steps.size() - 1; }));
  EXPECT_FALSE(starts_again([](std::size_t) { return 0; }));
  EXPECT_FALSE(starts_again([](std::size_t i) { return i / 2; }));  // It soon gets wide.
  EXPECT_TRUE(starts_again([](std::size_t i) { return i == 2900 ? 100 : i; }));
}

struct Owner {
  std::int16_t value = 0;
  std::unique_ptr<Owner> left, right;
};
FERRY_DESCRIBE(Owner, value, left, right);

struct Sharer {
  std::shared_ptr<Sharer> left, right;
};
FERRY_DESCRIBE(Sharer, left, right);

struct Reader {
  double value;
  const Reader* next;
};
FERRY_DESCRIBE(Reader, value, (next, ferry::one));

struct Mixed {
  Owner* owner;
  Knot* knot;
};
FERRY_DESCRIBE(Mixed, (owner, ferry::one), (knot, ferry::one));

Owner complete_tree(int depth) {
  Owner top{static_cast<std::int16_t>(depth), nullptr, nullptr};
  if (depth > 0) top.left = std::make_unique<Owner>(complete_tree(depth - 1));
  if (depth > 1) top.right = std::make_unique<Owner>(complete_tree(depth - 2));
  return top;
}

TEST(Nodes, MayHaveAnyKindOfPointer) {
  Owner owner = complete_tree(9);
  expect_same_plans(owner, 1);

  Sharer sharer;
  for (int i = 0; i != 100; ++i) sharer.left = sharer.right = std::make_shared<Sharer>(sharer);
  expect_same_plans(sharer, 1);
  EXPECT_EQ(ferry::pack(sharer).stats().blocks, 101);

  Reader readers[3] = {{1, &readers[1]}, {2, &readers[2]}, {3, nullptr}};
  expect_same_plans(readers[0], 1);
  auto arena = ferry::pack(readers[0]);
  arena.root()->value = 4;
  ferry::test::scribble(const_cast<double&>(arena.root()->next->value), 5.0);
  arena.unpack(readers[0]);
  EXPECT_EQ(readers[0].value, 4);
  EXPECT_EQ(readers[1].value, 2);

  const knots data(50, 1, 4);
  expect_same_plans(Mixed{&owner, data.all[0]}, 1, false, false);
}

struct Pooled {
  Knot* top;
  std::span<std::int32_t> values;
};
FERRY_DESCRIBE(Pooled, (top, ferry::one), values);

TEST(Nodes, KeepAPointerIntoOneOfThem) {
  for (const unsigned threads : {1, 16}) {
    knots data(9000, 1, anywhere);
    Pooled pooled{data.all[0], {&data.all[8000]->value, 1}};
    for (int pass = 0; pass != 2; ++pass, data.tangle()) {
      expect_same_plans(pooled, threads, false, false);
      auto arena = ferry::pack(pooled, ferry::options{.threads = threads});
      arena.root()->values[0] = -1 - pass;
      arena.unpack(pooled);
      EXPECT_EQ(data.all[8000]->value, -1 - pass);
    }
  }
}

struct Windows {
  std::span<std::vector<int>> first, second;
  Knot* top;
};
FERRY_DESCRIBE(Windows, first, second, (top, ferry::one));

TEST(Nodes, MayBeFollowedByTheSheetsOfARegion) {
  const knots data(50, 1, 4);
  std::vector<std::vector<int>> rows(300, {1, 2});
  const Windows windows{std::span(rows).first(200), std::span(rows).last(200), data.all[0]};
  const auto arena = ferry::pack(windows);
  EXPECT_EQ(arena.stats().blocks, 1 + 50 + 1 + 300);
  EXPECT_EQ(&arena.root()->first[100], arena.root()->second.data());
  EXPECT_EQ(arena.root()->second[199][1], 2);
}

/// Calls `visit` once on each knot of an arena.
void for_each_knot(ferry::flat<Net>& net, auto visit) {
  std::vector<ferry::flat<Knot>*> left;
  std::unordered_set<const void*> seen = {nullptr};
  for (auto& start : net.starts) left.push_back(start.get());
  while (!left.empty()) {
    auto* const knot = left.back();
    left.pop_back();
    if (!seen.insert(knot).second) continue;
    for (auto& next : knot->next) left.push_back(next.get());
    visit(*knot);
  }
}

TEST(Nodes, BringBackValuesAndThenLinks) {
  for (const unsigned threads : {1, 16}) {
    for (const bool is_tangled : {false, true}) {
      knots data(20'000, 4, anywhere);
      if (is_tangled) data.tangle();
      auto arena = ferry::pack(data.net, ferry::options{.threads = threads});
      for_each_knot(*arena.root(), [](auto& knot) { knot.is_red = ++knot.value % 2 == 0; });
      arena.unpack(data.net);
      for (std::int32_t i = 0; const Knot* const knot : data.all) {
        ASSERT_EQ(knot->value, ++i);
        ASSERT_EQ(knot->is_red, i % 2 == 0);
      }
      const Knot before = *data.all[100];
      for_each_knot(*arena.root(), [](auto& knot) { swap(knot.next[0], knot.next[2]); });
      arena.unpack(data.net);
      EXPECT_EQ(data.all[100]->next[0], before.next[2]);
      EXPECT_EQ(data.all[100]->next[2], before.next[0]);
    }
  }
}

TEST(Nodes, NoticeAChangedLinkWithoutReadingWhatWasFreed) {
  for (const unsigned threads : {1, 16}) {
    for (const int depth : {0, 7, 15, 19}) {
      Owner top = complete_tree(20);
      const auto root = ferry::detail::root_of<ferry::none>(top);
      const ferry::detail::plan planned({&root, 1}, {.context = {}, .threads = threads});
      Owner* cut = &top;
      for (int i = 0; i != depth; ++i) cut = cut->left.get();
      ++cut->value;
      EXPECT_TRUE(planned.matches({&root, 1}));
      cut->left.reset();
      EXPECT_FALSE(planned.matches({&root, 1}));
    }
  }
}

TEST(Nodes, NameTheMemberAtFault) {
  knots data(5, 1, 1);
  auto arena = ferry::pack(data.net);
  for_each_knot(*arena.root(), [](auto& knot) {
    if (knot.value == 3) ferry::test::scribble(knot.is_red, '\2');
  });
  EXPECT_FERRY_ERROR(arena.unpack(data.net), "Net.starts[0].next[", "bool");
  EXPECT_FERRY_ERROR(ferry::open<Net>(arena.bytes()), "Net.starts[0].next[", "bool");
}

TEST(Nodes, AreRefusedIfAnArrayLiesOverTheirLinks) {
  for (const bool is_tangled : {false, true}) {
    knots data(500, 1, 9);
    if (is_tangled) data.tangle();
    std::int32_t value = 0;
    auto arena = ferry::pack(Pooled{data.all[0], {&value, 1}});
    auto& values = arena.root()->values;
    const std::byte* const last = std::to_address(arena.bytes().end()) - sizeof(ferry::flat<Knot>);
    ferry::test::scribble(values, last + 8 - reinterpret_cast<std::byte*>(&values));
    ferry::detail::root_type_of<Pooled, void>().last_sharing = ferry::detail::sharing::none;
    EXPECT_FERRY_ERROR(ferry::open<Pooled>(arena.bytes()), "overlaps");
  }
}

TEST(Nodes, AreVerifiedAsStrictlyAsRecords) {
  knots data(24, 2, 5);
  EXPECT_GT(ferry::test::count_refusals_by_open([&] { return data.net; }), 400);
  data.tangle();
  EXPECT_GT(ferry::test::count_refusals_by_open([&] { return data.net; }), 400);
}

TEST(Nodes, ReadBackAllOfADamagedArenaOrNothing) {
  EXPECT_GT(ferry::test::count_refusals_by_read_back([] { return complete_tree(5); }), 200);
}

}  // namespace
