// Large arrays of structs take shorter ways through the engine: leaves in place of records, bitmaps
// in place of a sort, streaming stores. None of them may change a byte.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/brief.h"

namespace {

struct Row {
  int count;
  short* values;
  std::string name;
  std::vector<double> weights;
  std::vector<int> marks;
};
FERRY_DESCRIBE(Row, count, (values, ferry::array(self.count)), name, (weights, ferry::in),
               (marks, ferry::out));

using rows = std::vector<Row>;

/// Rows whose raw arrays lie `spacing` elements apart, in a shuffled order.
class table {
 public:
  explicit table(std::size_t size, std::size_t spacing = 16) : pool_(size * spacing) {
    std::mt19937 random(size);
    for (short& value : pool_) value = static_cast<short>(random());
    std::vector<short*> starts;
    for (std::size_t i = 0; i != size; ++i) starts.push_back(&pool_[i * spacing]);
    std::ranges::shuffle(starts, std::mt19937(spacing));
    for (std::size_t i = 0; i != size; ++i) {
      const std::size_t weights = i % 500 == 0 ? 700 : i % 3;
      all.push_back({static_cast<int>(i % 7), starts[i], std::string(i % 41, 'x'),
                     std::vector<double>(weights, 0.5), std::vector<int>(i % 2, 9)});
      std::fill_n(starts[i], i % 7, static_cast<short>(i));
    }
  }

  rows all;

 private:
  std::vector<short> pool_;
};

std::vector<std::byte> bytes_of(const rows& all, unsigned threads) {
  const auto arena = ferry::pack(all, ferry::options{.threads = threads});
  return {arena.bytes().begin(), arena.bytes().end()};
}

TEST(LargeArrays, GiveTheSameBytesWhereverTheirBlocksLie) {
  const auto expected = bytes_of(table(6000).all, 1);
  // At a spacing of 7, neighbours nearly touch, and only a finer bitmap can clear them.
  for (const std::size_t spacing : {7, 16}) {
    for (const unsigned threads : {1, 2, 16}) {
      EXPECT_TRUE(bytes_of(table(6000, spacing).all, threads) == expected)
          << spacing << ' ' << threads;
    }
  }
}

TEST(LargeArrays, OfSlicesThatTouchNeedNoRecordsUntilOneByteIsShared) {
  const std::string text(30'000, 'a');
  std::vector<std::string_view> words(10'000);
  for (std::size_t i = 0; i != words.size(); ++i)
    words[i] = std::string_view(text).substr(3 * i, 3);
  std::ranges::shuffle(words, std::mt19937());
  for (const unsigned threads : {1, 16}) {
    const auto apart = ferry::pack(words, ferry::options{.threads = threads});
    EXPECT_TRUE(apart.image().plan()->brief_records().is_brief());
  }
  words[9000] = words[7].substr(2);
  const auto arena = ferry::pack(words);
  EXPECT_EQ((*arena.root())[9000].data(), (*arena.root())[7].data() + 2);
}

TEST(LargeArrays, NeedNoRecordsIfBlocksLieInEachOthersGaps) {
  struct alignas(16) cell {
    int value;
  };
  std::vector<cell> cells(4000);
  std::vector<std::span<int>> spans;
  for (const std::size_t first : {0, 1}) {
    for (std::size_t i = first; i < cells.size(); i += 2) spans.emplace_back(&cells[i].value, 1);
  }
  auto& fills_gaps = ferry::detail::root_of<ferry::none>(spans).type->fills_gaps;
  for (const unsigned threads : {1, 16}) {
    fills_gaps = false;
    ferry::test::expect_same_plans(spans, threads);
    EXPECT_TRUE(fills_gaps);
  }
  spans.back() = spans.front();
  const auto arena = ferry::pack(spans);
  EXPECT_EQ((*arena.root())[3999].data(), (*arena.root())[0].data());
}

TEST(LargeArrays, GiveTheSameBytesWhenStreamed) {
  table data(6000);
  for (const std::size_t longest : {0, 200'000}) {
    data.all[17].weights.resize(longest, 2);
    for (const unsigned threads : {1, 16}) {
      const auto arena = ferry::pack(data.all, ferry::options{.threads = threads});
      const ferry::detail::plan& plan = *arena.image().plan();
      std::vector<std::byte> streamed(plan.regions().upload_end, std::byte{0xee});
      plan.write(streamed.data(), 0x1000);
      EXPECT_TRUE(std::ranges::equal(streamed, arena.bytes().first(streamed.size())));
    }
  }
}

TEST(LargeArrays, KeepOneOverlapWhereverItIs) {
  for (const unsigned threads : {1, 16}) {
    for (const std::size_t other : {8, 100, 3001, 5998}) {
      table data(6000);
      EXPECT_FALSE(bytes_of(data.all, threads).empty());
      data.all[other].values = data.all[6].values + 2;
      data.all[other].count = 3;
      auto arena = ferry::pack(data.all, ferry::options{.threads = threads});
      EXPECT_EQ((*arena.root())[other].values.get(), (*arena.root())[6].values + 2);
    }
  }
}

TEST(LargeArrays, KeepAPointerIntoALargeBlock) {
  for (const unsigned threads : {1, 16}) {
    table data(6000);
    EXPECT_FALSE(bytes_of(data.all, threads).empty());
    std::vector<short> large(50'000);
    data.all[1000].values = large.data();
    data.all[1000].count = 50'000;
    data.all[5000].values = &large[49'000];
    auto arena = ferry::pack(data.all, ferry::options{.threads = threads});
    EXPECT_EQ((*arena.root())[5000].values.get(), (*arena.root())[1000].values + 49'000);
  }
}

TEST(LargeArrays, ComeBackWithNewValuesLengthsAndLinks) {
  for (const unsigned threads : {1, 16}) {
    table data(6000);
    rows& all = data.all;
    auto arena = ferry::pack(all, ferry::options{.threads = threads});
    auto& flat = *arena.root();
    for (auto& row : flat) {
      if (row.count != 0) row.values[0] = -1;
      if (!row.weights.empty()) row.weights[0] = 7;
    }
    arena.unpack(all);
    for (const Row& row : all) {
      EXPECT_TRUE(row.count == 0 || row.values[0] == -1);
      EXPECT_TRUE(row.weights.empty() || row.weights[0] == 0.5);
      EXPECT_TRUE(row.marks.empty() || row.marks[0] == 0);
    }

    flat[4001].marks.clear();
    arena.unpack(all);
    EXPECT_TRUE(all[4001].marks.empty());

    short* const first = all[3].values;
    swap(flat[3].values, flat[5995].values);
    arena.unpack(all);
    EXPECT_EQ(all[5995].values, first);
  }
}

TEST(LargeArrays, AreRefusedIfALeafLiesOverLinks) {
  const table data(6000);
  auto arena = ferry::pack(data.all);
  EXPECT_EQ(ferry::open<rows>(arena.bytes()).root()->size(), 6000U);
  auto& flat = *arena.root();
  flat[4000].values = reinterpret_cast<short*>(&flat[20].values);
  EXPECT_THROW(ferry::open<rows>(arena.bytes()), ferry::error);
}

}  // namespace
