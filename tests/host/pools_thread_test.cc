// Pointers and spans that lead into another member's plain array.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/brief.h"

namespace {

using ferry::test::expect_same_plans;
using point = std::array<float, 3>;

struct Piece {
  std::span<int> numbers;
  std::string_view word;
  point* corner;
  std::vector<short> own;
};
FERRY_DESCRIBE(Piece, numbers, word, (corner, ferry::one), own);

struct Whole {
  std::vector<Piece> pieces;
  std::vector<int> numbers;
  std::string text;
  std::vector<point> corners;
};
FERRY_DESCRIBE(Whole, pieces, numbers, text, corners);

Whole make_whole(std::size_t count) {
  Whole whole{std::vector<Piece>(count), std::vector<int>(50'000), std::string(99, 'a'),
              std::vector<point>(7)};
  std::iota(whole.numbers.begin(), whole.numbers.end(), 0);
  std::mt19937 random(count);
  for (Piece& piece : whole.pieces) {
    piece = {std::span(whole.numbers).subspan(random() % 49'000, random() % 4),
             std::string_view(whole.text).substr(random() % 100),
             random() % 3 == 0 ? nullptr : &whole.corners[random() % 7],
             std::vector<short>(random() % 3, 5)};
  }
  whole.pieces[5].numbers = whole.numbers;
  return whole;
}

TEST(Pools, GiveTheSamePlanWithAndWithoutRecords) {
  for (const unsigned threads : {1, 16}) {
    for (const std::size_t count : {20, 4000}) expect_same_plans(make_whole(count), threads);
  }
}

struct Matrix {
  int rows;
  float* values;
  float** starts;
};
FERRY_DESCRIBE(Matrix, rows, (values, ferry::array(self.rows * 3)),
               (starts, ferry::array(self.rows, ferry::array(3))));

TEST(Pools, HoldTheRowsOfANativeMatrix) {
  std::vector<float> values(301);
  std::vector<float*> starts(100);
  for (std::size_t i = 0; i != 100; ++i) starts[i] = &values[3 * i];
  const Matrix matrix{100, values.data(), starts.data()};
  expect_same_plans(matrix, 1, true);
  ++starts[99];  // It now reaches past the end.
  expect_same_plans(matrix, 1, true, false);
}

struct Input {
  std::vector<int> numbers;
  std::vector<std::span<int>> parts;
};
FERRY_DESCRIBE(Input, (numbers, ferry::in), parts);

TEST(Pools, AreNotUsedWhenTheyDoNotFit) {
  Whole whole = make_whole(500);
  whole.pieces[499].corner = reinterpret_cast<point*>(&whole.corners[0][1]);
  expect_same_plans(whole, 1, false, false);

  Input input{std::vector<int>(100), {}};
  for (int& number : input.numbers) input.parts.emplace_back(&number, 1);
  expect_same_plans(input, 1, false, false);
}

struct Aligned {
  int alignment;
  std::vector<int> items;
};
FERRY_DESCRIBE(Aligned, alignment, (items, ferry::capacity(0).align(self.alignment)));

struct Uneven {
  std::vector<int> numbers;
  std::vector<std::span<int>> parts;
  std::vector<Aligned> others;
};
FERRY_DESCRIBE(Uneven, numbers, parts, others);

TEST(Pools, AreStillSharedIfALaterSheetNeedsRecords) {
  Uneven uneven{std::vector<int>(100), {}, std::vector<Aligned>(100, {64, {1}})};
  uneven.others[90].alignment = 32;
  for (int& number : uneven.numbers) uneven.parts.emplace_back(&number, 1);
  expect_same_plans(uneven, 1, false, false);
  const auto arena = ferry::pack(uneven);
  EXPECT_EQ(arena.root()->parts[9].data(), &arena.root()->numbers[9]);
}

TEST(Pools, BringBackValuesAndThenLinks) {
  for (const unsigned threads : {1, 16}) {
    Whole whole = make_whole(4000);
    ferry::detail::root_type_of<Whole, void>().last_sharing = ferry::detail::sharing::none;
    auto arena = ferry::pack(whole, ferry::options{.threads = threads});
    ASSERT_TRUE(arena.image().plan()->brief_records().is_brief());
    auto& flat = *arena.root();
    flat.pieces[5].numbers[7] = -1;
    arena.unpack(whole);
    EXPECT_EQ(whole.numbers[7], -1);
    flat.pieces[3999].numbers.assign(&flat.numbers[10], 2);
    arena.unpack(whole);
    EXPECT_EQ(whole.pieces[3999].numbers.data(), &whole.numbers[10]);
    EXPECT_TRUE(ferry::pack(whole).image().plan()->brief_records().is_brief());
  }
}

}  // namespace
