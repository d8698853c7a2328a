// Each rule, and the errors that bad counts and pointers raise.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/errors.h"

namespace {

using ferry::flat;
using ferry::test::packed_bytes;

template <class Count>
struct Matrix {
  Count rows;
  Count cols;
  float* cells;
};
FERRY_DESCRIBE_TEMPLATE((class Count), (Matrix<Count>), (cells, ferry::array(self.rows* self.cols)),
                        rows, cols);

TEST(Rules, ArrayCountIsAnExpression) {
  float cells[7] = {0, 1, 2, 3, 4, 5, 6};
  Matrix<int> matrix{2, 3, cells};
  auto arena = ferry::pack(matrix);
  arena.root()->cells[5] = 50;
  cells[6] = 60;
  arena.unpack(matrix);
  EXPECT_EQ(cells[5], 50);
  EXPECT_EQ(cells[6], 60);
}

TEST(Rules, BadCountsAndNullsNameTheMember) {
  float cell = 0;
  EXPECT_FERRY_ERROR(ferry::pack(Matrix<int>{-1, 3, &cell}), ".cells: a count of -3");
  const std::vector<Matrix<int>> all = {{1, 1, &cell}, {1, 3, nullptr}};
  EXPECT_FERRY_ERROR(ferry::pack(all), "[1].cells: null with a count of 3", ".or_null()");
}

TEST(Rules, CountsDoNotWrapAndAbsurdOnesAreRefusedAtOnce) {
  const auto cell = std::make_unique<float>();
  EXPECT_FERRY_ERROR(ferry::pack(Matrix<unsigned>{1U << 20, 1U << 20, cell.get()}),
                     "a count of 1099511627776");
  EXPECT_FERRY_ERROR(ferry::pack(Matrix<std::int64_t>{1LL << 31, 1LL << 31, cell.get()}),
                     "past the limit");
  EXPECT_FERRY_ERROR(ferry::pack(Matrix<std::int64_t>{1LL << 32, 1LL << 32, cell.get()}), ".cells",
                     "overflows");
  EXPECT_FERRY_ERROR(ferry::pack(Matrix<std::uint64_t>{~0ULL, 1, cell.get()}), "overflows");
}

TEST(Rules, EmptyArrayIsNeverReadAndItsPointerStays) {
  auto* const wild = reinterpret_cast<float*>(0x1230);
  Matrix<int> matrix{0, 3, wild};
  auto arena = ferry::pack(matrix);
  arena.root()->cols = 4;
  arena.unpack(matrix);
  EXPECT_EQ(matrix.cells, wild);
  EXPECT_EQ(matrix.cols, 4);
}

struct Csr {
  int rows;
  int* row_start;
  float* values;
};
FERRY_DESCRIBE(Csr, (values, ferry::array(self.row_start[self.rows])), rows,
               (row_start, ferry::array(self.rows + 1)));

TEST(Rules, CountIsReadThroughALink) {
  int row_start[] = {0, 1, 3};
  float values[] = {1, 2, 3};
  const auto bytes = packed_bytes(Csr{2, row_start, values});
  EXPECT_EQ(ferry::open<Csr>(bytes).root()->values[2], 3);
}

TEST(Rules, FaultIsRaisedBeforeALaterRuleReadsIt) {
  int row_start[] = {0};
  EXPECT_FERRY_ERROR(ferry::pack(Csr{2, nullptr, nullptr}),
                     "Csr.row_start: null with a count of 3");
  EXPECT_FERRY_ERROR(ferry::pack(Csr{-2, row_start, nullptr}), "Csr.row_start: a count of -1");
  EXPECT_FERRY_ERROR(ferry::pack(Csr{-1, row_start, nullptr}), "Csr.values", "element -1 of 0");
}

enum class Mode : std::uint8_t { off, on };
struct Shape {
  int n;
};
struct Formulas {
  Mode mode;
  bool doubled;
  std::uint8_t n;
  int divisor;
  int dims[2];
  Shape* shape;
  std::vector<int> sizes;
  char *a, *b, *c, *d;
};
FERRY_DESCRIBE(Shape, n);
FERRY_DESCRIBE(Formulas, mode, doubled, n, divisor, dims, (shape, ferry::one), sizes,
               (a, ferry::array(self.mode == Mode::on ? self.n << (self.doubled ? 1 : 0) : 0)),
               (b,
                ferry::array(ferry::min(self.dims[1], 4) + ferry::max(self.n % self.divisor, 1))),
               (c, ferry::array(self.shape ? self.shape->n : 0)),
               (d, ferry::array(self.sizes.size() + self.sizes[0])));

TEST(Rules, MayUseArithmeticComparisonsAndLinks) {
  char text[32] = {};
  Shape shape{7};
  Formulas all{Mode::on, true, 5, 3, {0, 9}, &shape, {6, 0}, text, text, text, text};
  const auto count_of = [all](char* Formulas::* member) {
    Formulas one_null = all;
    one_null.*member = nullptr;
    ferry::pack(one_null);
  };
  EXPECT_FERRY_ERROR(count_of(&Formulas::a), "count of 10;");
  EXPECT_FERRY_ERROR(count_of(&Formulas::b), "count of 6;");
  EXPECT_FERRY_ERROR(count_of(&Formulas::c), "count of 7;");
  EXPECT_FERRY_ERROR(count_of(&Formulas::d), "count of 8;");
  const auto bytes = packed_bytes(all);
  EXPECT_NO_THROW(ferry::open<Formulas>(bytes));
  all.divisor = 0;
  EXPECT_FERRY_ERROR(ferry::pack(all), "Formulas.b", "divides by zero");
}

struct Jagged {
  int rows;
  int* lengths;
  int** by_reference;
  int** by_value;
  int** square;
  int* fixed[2];
  std::vector<int*> listed;
};
FERRY_DESCRIBE(
    Jagged, rows, (lengths, ferry::array(self.rows)),
    (by_reference, ferry::array(self.rows, [&](auto i) { return ferry::array(self.lengths[i]); })),
    (by_value,
     ferry::array(self.rows, [=](std::size_t i) { return ferry::array(self.lengths[i]); })),
    (square, ferry::array(self.rows, ferry::array(self.rows))),
    ((fixed, listed), ferry::each([&](int i) { return ferry::array(self.lengths[i]); })));

TEST(Rules, InnerRulesDescribePointersToPointers) {
  int lengths[] = {1, 3};
  std::vector<std::vector<int>> rows = {{1},    {2, 3, 4}, {5}, {6, 7, 8},
                                        {1, 2}, {3, 4},    {9}, {1, 2, 3}};
  int* by_reference[] = {rows[0].data(), rows[1].data()};
  int* by_value[] = {rows[2].data(), rows[3].data()};
  int* square[] = {rows[4].data(), rows[5].data()};
  Jagged jagged{2,
                lengths,
                by_reference,
                by_value,
                square,
                {rows[6].data(), rows[7].data()},
                {rows[6].data(), rows[7].data()}};
  auto arena = ferry::pack(jagged);
  flat<Jagged>& root = *ferry::open<Jagged>(arena.bytes()).root();
  root.by_reference[1][2] *= 10;
  root.by_value[1][2] *= 10;
  root.square[1][1] *= 10;
  root.fixed[1][2] *= 10;
  root.listed[1][2] *= 10;
  arena.unpack(jagged);
  EXPECT_EQ(rows, (std::vector<std::vector<int>>{
                      {1}, {2, 3, 40}, {5}, {6, 7, 80}, {1, 2}, {3, 40}, {9}, {1, 2, 300}}));
  by_reference[1] = nullptr;
  EXPECT_FERRY_ERROR(ferry::pack(jagged), "Jagged.by_reference[1]: null with a count of 3");
}

struct Modified {
  int n;
  int alignment;
  char* maybe;
  char* aligned;
};
FERRY_DESCRIBE(Modified, n, alignment, (maybe, ferry::array(self.n).or_null()),
               (aligned, ferry::array(self.n).align(self.alignment)));

TEST(Rules, OrNullAndAlign) {
  char text[] = "abc";
  Modified modified{3, 512, nullptr, text};
  auto arena = ferry::pack(modified);
  EXPECT_TRUE(arena.root()->maybe == nullptr);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(arena.root()->aligned.get()) % 512, 0U);
  arena.root()->maybe = arena.root()->aligned;
  arena.unpack(modified);
  EXPECT_EQ(modified.maybe, text);
  modified.alignment = 48;
  EXPECT_FERRY_ERROR(ferry::pack(modified), "Modified.aligned", "power of two");
}

struct Range {
  int *begin, *end, *cursor;
};
FERRY_DESCRIBE(Range, (begin, ferry::array(self.end - self.begin)),
               ((end, cursor), ferry::into(self.begin)));

TEST(Rules, IntoFollowsAnotherMembersArray) {
  int values[] = {1, 2, 3, 4};
  Range range{values, values + 4, values + 1};
  auto arena = ferry::pack(range);
  flat<Range>& root = *arena.root();
  EXPECT_EQ(root.end - root.begin, 4);
  *root.cursor++ = 20;
  arena.unpack(range);
  EXPECT_EQ(values[1], 20);
  EXPECT_EQ(range.cursor, values + 2);

  --root.end;
  root.cursor = nullptr;
  arena.unpack(range);
  EXPECT_EQ(range.end, values + 3);
  EXPECT_EQ(range.cursor, nullptr);

  range.cursor = values + 4;
  EXPECT_FERRY_ERROR(ferry::pack(range), "Range.cursor", "outside the array");
}

TEST(Rules, RangeThatAKernelEmptiesComesBackEmpty) {
  int values[] = {1, 2, 3};
  std::vector<Range> ranges = {{values, values + 3, nullptr}, {nullptr, nullptr, nullptr}};
  auto arena = ferry::pack(ranges);
  auto& root = *arena.root();
  root[0].begin = root[0].end;
  arena.unpack(ranges);
  EXPECT_EQ(ranges[0].end, ranges[0].begin);
  EXPECT_EQ(ranges[0].cursor, nullptr);

  ranges[0].end = values + 3;
  root[0] = root[1];
  arena.unpack(ranges);
  EXPECT_EQ(ranges[0].end, ranges[0].begin);
}

TEST(Rules, IntoAnEmptyArray) {
  int value = 0;
  for (int* const start : {&value, static_cast<int*>(nullptr)}) {
    Range range{start, start, start};
    const auto arena = ferry::pack(range);
    EXPECT_TRUE(arena.root()->begin == arena.root()->end);
    arena.unpack(range);
    EXPECT_EQ(range.end, start);
  }
}

struct Texts {
  const char* literal;
  char* editable;
  const char* missing;
  const char16_t* wide;
};
FERRY_DESCRIBE(Texts, ((literal, editable, missing, wide), ferry::c_string));

TEST(Rules, CString) {
  char editable[] = "abc";
  Texts texts{"read-only", editable, nullptr, u"wide"};
  auto arena = ferry::pack(texts);
  flat<Texts>& root = *arena.root();
  EXPECT_STREQ(root.literal, "read-only");
  EXPECT_TRUE(root.missing == nullptr);
  EXPECT_TRUE(std::u16string(root.wide) == u"wide");
  root.editable[1] = '\0';
  arena.unpack(texts);
  EXPECT_STREQ(editable, "a");
}

struct Incomplete;
struct Table {
  int entries[4096];
};
struct Handles {
  Incomplete* handle;
  void (*callback)();
  Table cache;
  std::mutex mutex;
  int n;
  int* values;
};
FERRY_DESCRIBE(Handles, (handle, ferry::opaque), ((callback, cache, mutex), ferry::skip), n,
               (values, ferry::array(self.n)));

TEST(Rules, OpaqueIsSentAsBitsAndSkipStaysHome) {
  int value = 1;
  Handles handles{reinterpret_cast<Incomplete*>(0x1000), nullptr, {{7}}, {}, 1, &value};
  auto arena = ferry::pack(handles);
  EXPECT_LT(arena.bytes().size(), 256U);
  EXPECT_EQ(arena.root()->handle, handles.handle);
  arena.root()->handle = reinterpret_cast<Incomplete*>(0x2000);
  handles.cache.entries[0] = 8;
  arena.unpack(handles);
  EXPECT_EQ(handles.handle, reinterpret_cast<Incomplete*>(0x2000));
  EXPECT_EQ(handles.cache.entries[0], 8);
}

struct Circular {
  int* values;
};
FERRY_DESCRIBE(Circular, (values, ferry::array(self.values[0])));

TEST(Rules, OneThatDependsOnItselfIsAnError) {
  int value = 1;
  EXPECT_FERRY_ERROR(ferry::pack(Circular{&value}), "Circular.values", "depends on itself");
}

}  // namespace
