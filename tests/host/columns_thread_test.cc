// Slots that are read many at a time give what each one's own rule says.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/errors.h"

namespace ferry::test {
namespace {

using numbers = std::unique_ptr<int[]>;

numbers count_from(int first, int count) {
  auto all = std::make_unique<int[]>(count);
  for (int i = 0; i != count; ++i) all[i] = first + i;
  return all;
}

struct Row {
  int extra = 0;
  numbers by_parent, by_root, by_both;
};
FERRY_DESCRIBE(Row, extra, (by_parent, ferry::array(parent.width)),
               (by_root, ferry::array(root.depth)),
               (by_both, ferry::array(parent.width + self.extra)));

struct Grid {
  int width = 0;
  int height = 0;
  std::vector<Row> rows;
  numbers lengths;
  std::unique_ptr<numbers[]> even, jagged;
};
FERRY_DESCRIBE(Grid, width, height, rows, (lengths, ferry::array(self.height)),
               (even, ferry::array(self.height, ferry::array(self.width))),
               (jagged,
                ferry::array(self.height, [&](auto i) { return ferry::array(self.lengths[i]); })));

struct Stack {
  int depth = 0;
  std::vector<Grid> grids;
};
FERRY_DESCRIBE(Stack, depth, grids);

Grid make_grid(int width, int height, int depth) {
  Grid grid{width,
            height,
            {},
            count_from(0, height),
            std::make_unique<numbers[]>(height),
            std::make_unique<numbers[]>(height)};
  for (int i = 0; i != height; ++i) {
    grid.rows.push_back(
        {i % 3, count_from(i, width), count_from(i, depth), count_from(i, width + i % 3)});
    grid.even[i] = count_from(i, width);
    grid.jagged[i] = count_from(i, grid.lengths[i] = 1 + i % 5);
  }
  return grid;
}

/// Columns span the short grids, whose rules differ. The long ones are sheets.
TEST(Columns, EvaluateRulesUnderEachHolder) {
  Stack stack{3, {}};
  for (int i = 0; i != 40; ++i)
    stack.grids.push_back(make_grid(1 + i % 7, i % 8 == 7 ? 700 : i % 5, 3));
  for (const unsigned threads : {1, 16}) expect_same_plans(stack, threads);
  const auto packed = pack(stack);
  Stack fresh;
  open<Stack>(packed.bytes()).unpack(fresh);
  for (const Grid& grid : fresh.grids) {
    for (int i = 0; i != grid.height; ++i) {
      ASSERT_EQ(grid.rows[i].by_parent[grid.width - 1], i + grid.width - 1);
      ASSERT_EQ(grid.rows[i].by_root[2], i + 2);
      ASSERT_EQ(grid.rows[i].by_both[grid.width + i % 3 - 1], i + grid.width + i % 3 - 1);
      ASSERT_EQ(grid.even[i][grid.width - 1], i + grid.width - 1);
      ASSERT_EQ(grid.jagged[i][i % 5], i + i % 5);
    }
  }
  EXPECT_EQ(fresh.grids.size(), 40U);
}

struct Lane {
  int count = 0;
  int alignment = 1;
  numbers values;
};
FERRY_DESCRIBE(Lane, count, alignment,
               (values, ferry::array(self.count).align(self.alignment).or_null()));

/// Every third is null, and some of those have a count.
std::vector<Lane> make_lanes(int count, int alignment) {
  std::vector<Lane> lanes;
  lanes.reserve(count);
  for (int i = 0; i != count; ++i)
    lanes.push_back({i % 4, alignment, i % 3 != 0 ? count_from(i, 3) : nullptr});
  return lanes;
}

void expect_lanes(const flat<std::vector<Lane>>& lanes) {
  for (int i = 0; const auto& lane : lanes) {
    EXPECT_EQ(lane.values == nullptr, i % 3 == 0);
    if (lane.values && lane.count != 0) {
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(lane.values.get()) % lane.alignment, 0U);
      EXPECT_EQ(lane.values[lane.count - 1], i + lane.count - 1);
    }
    ++i;
  }
}

TEST(Columns, KeepAlignmentsAndNulls) {
  for (const int count : {20, 5000}) {
    for (const int alignment : {1, 16, 4096}) {
      std::vector<Lane> lanes = make_lanes(count, alignment);
      expect_same_plans(lanes, 16, false, count > 20);
      const auto alike = pack(lanes);
      expect_lanes(*open<std::vector<Lane>>(alike.bytes()).root());
      lanes[count - 1].alignment = 64;
      const auto mixed = pack(lanes);
      expect_lanes(*mixed.root());
    }
  }
}

TEST(Columns, NoticeANewAlignmentOrNullOnTheHost) {
  for (const int count : {20, 200}) {
    const auto matches_after = [&](auto change) {
      std::vector<Lane> lanes = make_lanes(count, 8);
      const auto root = detail::root_of<none>(lanes);
      const detail::plan planned({&root, 1}, {});
      change(lanes);
      return planned.matches({&root, 1});
    };
    EXPECT_TRUE(matches_after([](auto& lanes) { lanes[3].count = 9; }));
    EXPECT_FALSE(matches_after([](auto& lanes) { lanes[3].values = count_from(0, 3); }));
    EXPECT_FALSE(matches_after([](auto& lanes) { lanes[1].values = nullptr; }));
    EXPECT_FALSE(matches_after([](auto& lanes) {
      for (Lane& lane : lanes) lane.alignment = 64;
    }));
  }
}

TEST(Columns, BringBackNullsAndRefuseTheirNegativeCounts) {
  for (const int count : {20, 200}) {
    std::vector<Lane> lanes = make_lanes(count, 8);
    auto packed = pack(lanes);
    auto& flat = *packed.root();
    flat[3].count = 100;
    packed.unpack(lanes);
    EXPECT_EQ(lanes[3].count, 100);
    flat[1].values = nullptr;
    packed.unpack(lanes);
    EXPECT_EQ(lanes[1].values, nullptr);

    lanes = make_lanes(count, 8);
    packed = pack(lanes);
    (*packed.root())[3].count = -1;
    EXPECT_FERRY_ERROR(packed.unpack(lanes), "[3].values", "count of -1");
    lanes[6].count = -2;
    EXPECT_FERRY_ERROR(pack(lanes), "[6].values", "count of -2");
  }
}

TEST(Columns, VerifyAlignmentsAndNullsAsStrictlyAsRecords) {
  const auto make = [] {
    std::vector<Lane> lanes = make_lanes(48, 16);
    for (Lane& lane : lanes) lane.count |= 1;
    return lanes;
  };
  EXPECT_GT(count_refusals_by_open(make), 200);
  EXPECT_GT(count_refusals_by_read_back(make), 200);
}

struct Reading {
  std::optional<float> value;
  std::variant<std::int16_t, double> either;
  std::variant<bool, std::string> deep;
  int kind = 0;
  union {
    int whole = 0;
    float real;
  };
  const char* unit = nullptr;
};
FERRY_DESCRIBE(Reading, value, either, deep, kind, (whole, ferry::when(self.kind == 0)),
               (real, ferry::when(self.kind == 1)), (unit, ferry::c_string));

std::vector<Reading> make_readings(int count) {
  std::vector<Reading> all(count);
  for (int i = 0; i != count; ++i) {
    if (i % 2 == 0) all[i].value = 0.5F;
    if (i % 3 == 0) all[i].either = 2.5;
    if (i % 5 == 0) all[i].deep = std::string(i % 40, 'x');
    if (i % 7 != 0) all[i].unit = i % 7 == 1 ? "" : "metre";
    all[i].kind = i % 3;
    all[i].whole = i;
  }
  return all;
}

TEST(Columns, CarryAlternativesAndTexts) {
  const auto packed = pack(make_readings(3000));
  for (int i = 0; const auto& next : *open<std::vector<Reading>>(packed.bytes()).root()) {
    ASSERT_EQ(next.value.value_or(0), i % 2 == 0 ? 0.5F : 0);
    ASSERT_EQ(next.either.index(), i % 3 == 0 ? 1U : 0U);
    ASSERT_EQ(next.deep.index() == 1 ? next.deep.get<1>().size() : 99, i % 5 == 0 ? i % 40 : 99);
    ASSERT_EQ(next.whole, i % 3 == 0 ? i : 0);
    ASSERT_STREQ(next.unit.get(), i % 7 == 0 ? nullptr : i % 7 == 1 ? "" : "metre");
    ++i;
  }
}

TEST(Columns, NoticeOneChangedAlternativeOnEitherSide) {
  std::vector<Reading> all = make_readings(100);
  auto packed = pack(all);
  all[70].either = 1.0;
  all[71].value = 1;
  packed.unpack(all);
  EXPECT_EQ(all[70].either.index(), 0U);
  EXPECT_FALSE(all[71].value);

  packed = pack(all);
  (*packed.root())[70].either = 4.0;
  packed.unpack(all);
  EXPECT_EQ(std::get<1>(all[70].either), 4.0);
  packed = pack(all);
  (*packed.root())[72].value.reset();
  packed.unpack(all);
  EXPECT_FALSE(all[72].value);

  scribble((*packed.root())[80].either, std::uint8_t{2});
  EXPECT_FERRY_ERROR(packed.unpack(all), "[80].either", "none of its alternatives");
  EXPECT_FERRY_ERROR(open<std::vector<Reading>>(packed.bytes()), "[80].either");
}

struct Tape {
  std::vector<int> cells;
  int* head;
  const int* end;
};
FERRY_DESCRIBE(Tape, cells, ((head, end), ferry::into(self.cells)));

TEST(Columns, JoinCursorsToTheirArraysWithoutASearch) {
  std::vector<Tape> tapes(5000);
  for (std::size_t i = 0; i != tapes.size(); ++i) {
    std::vector<int>& cells = tapes[i].cells = std::vector<int>(1 + i % 4, 7);
    tapes[i].head = cells.data();
    tapes[i].end = cells.data() + cells.size();
  }
  auto packed = pack(tapes, options{.threads = 4});
  EXPECT_TRUE(packed.image().plan()->records().aliases.empty());
  EXPECT_EQ(packed.stats().blocks, tapes.size() + 2);
  auto& flat = *open<std::vector<Tape>>(packed.bytes()).root();
  EXPECT_EQ(flat[4999].end.get(), flat[4999].cells.end());
  flat[3].head = &flat[3].cells[2];
  *flat[3].head = 8;
  packed.unpack(tapes);
  EXPECT_EQ(tapes[3].head, &tapes[3].cells[2]);
  EXPECT_EQ(*tapes[3].head, 8);

  // The host's vector has moved, and both cursors must follow it.
  tapes[3].cells = std::vector<int>(100);
  tapes[3].end = tapes[3].head = nullptr;
  packed.unpack(tapes);
  EXPECT_EQ(tapes[3].head, &tapes[3].cells[2]);
  EXPECT_EQ(tapes[3].end, tapes[3].cells.data() + 4);
}

struct Padded {
  char tag;
  double value;
  bool flags[2];
};

TEST(Columns, ZeroThePaddingOfLongArraysAndCheckTheirBools) {
  for (const std::size_t count : {17, 400'000}) {
    std::vector<Padded> dirty(count);
    std::vector<Padded> clean(count);
    std::memset(dirty.data(), 0xff, count * sizeof(Padded));
    std::memset(clean.data(), 0, count * sizeof(Padded));
    for (std::size_t i = 0; i != count; ++i) {
      for (Padded* next : {&dirty[i], &clean[i]}) {
        next->tag = 'a';
        next->value = static_cast<double>(i);
        next->flags[0] = next->flags[1] = true;
      }
    }
    auto packed = pack(dirty);
    EXPECT_EQ(std::memcmp(static_cast<void*>(packed.root()->data()), clean.data(),
                          count * sizeof(Padded)),
              0);
    scribble((*packed.root())[16].flags[1], '\2');
    EXPECT_FERRY_ERROR(packed.unpack(dirty), "[16]", "bool");
  }
}

}  // namespace
}  // namespace ferry::test
