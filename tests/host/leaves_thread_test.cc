// A plan that keeps leaves must do exactly what one with a record for every slot does.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/bytes.h"
#include "tests/support/errors.h"
#include "tests/support/tracks.h"

namespace {

using ferry::detail::plan;
using ferry::test::expect_same_plans;
using ferry::test::make_tracks;
using ferry::test::Track;
using ferry::test::tracks;

struct Slice {
  int count;
  int capacity;
  float* values;
};
FERRY_DESCRIBE(Slice, count, capacity, (values, ferry::array(self.count).capacity(self.capacity)));

struct Slices {
  int count;
  Slice** pointers;
};
FERRY_DESCRIBE(Slices, count, (pointers, ferry::array(self.count, ferry::one)));

/// Slices of one pool, apart from each other, and pointers to them in a shuffled order.
class slices {
 public:
  explicit slices(int count) : pool_(64 * static_cast<std::size_t>(count), 1), all_(count) {
    std::mt19937 random(count);
    for (std::size_t i = 0; i != all_.size(); ++i) {
      const int used = static_cast<int>(random() % 9);
      all_[i] = {used, used + static_cast<int>(random() % 2), &pool_[64 * i]};
      pointers_.push_back(&all_[i]);
    }
    std::ranges::shuffle(pointers_, std::mt19937(1));
    root = {count, pointers_.data()};
  }

  Slices root{};

 private:
  std::vector<float> pool_;
  std::vector<Slice> all_;
  std::vector<Slice*> pointers_;
};

TEST(Leaves, GiveTheSamePlanAsRecords) {
  for (const unsigned threads : {1, 16}) {
    for (const int count : {60, 3000}) {
      SCOPED_TRACE(testing::Message() << count << " on " << threads);
      tracks all = make_tracks(count, threads);
      expect_same_plans(all, threads);
      std::vector<Track> inline_tracks;
      for (auto& track : all) inline_tracks.push_back(track ? std::move(*track) : Track{});
      expect_same_plans(inline_tracks, threads);
      expect_same_plans(slices(count).root, threads);
      expect_same_plans(slices(count).root, threads, true);
    }
  }
}

TEST(Leaves, ShareOneHugeArrayAmongThreads) {
  std::vector<std::vector<int>> rows(100, {1, 2, 3});
  rows[70].resize(3 << 20, 7);
  rows[70].back() = 8;
  expect_same_plans(rows, 16);
  auto arena = ferry::pack(rows, ferry::options{.threads = 16});
  const auto expected = rows;
  for (auto& row : rows) std::ranges::fill(row, 0);
  arena.unpack(rows);
  EXPECT_TRUE(rows == expected);
}

TEST(Leaves, NoticeEveryChangeOfShapeOnTheHost) {
  const auto after = [](auto change) {
    tracks all = make_tracks(400, 1);
    Track& last =
        **std::ranges::find_if(all.rbegin(), all.rend(), &tracks::value_type::operator bool);
    last.times.assign(40'000, 1);
    const auto root = ferry::detail::root_of<ferry::none>(all);
    const plan planned({&root, 1}, {});
    change(all, last);
    return planned.matches({&root, 1});
  };
  EXPECT_TRUE(after([](tracks&, Track& last) { last.times[0] = last.is_live = false; }));
  EXPECT_FALSE(after([](tracks&, Track& last) { last.times.pop_back(); }));
  EXPECT_FALSE(after([](tracks&, Track& last) { last.name.push_back('x'); }));
  EXPECT_FALSE(after([](tracks&, Track& last) { last.room = 100; }));
  EXPECT_FALSE(after([](tracks&, Track& last) { last.room = -1; }));
  EXPECT_FALSE(after([](tracks& all, Track&) { all[150] = std::make_unique<Track>(); }));
  EXPECT_FALSE(after([](tracks& all, Track&) { std::ranges::fill(all, nullptr); }));
}

TEST(Leaves, BringBackWhatKernelsChanged) {
  for (const unsigned threads : {1, 16}) {
    tracks all = make_tracks(3000, 2);
    tracks expected = make_tracks(3000, 2);
    auto arena = ferry::pack(all, ferry::options{.threads = threads});
    const auto on_both = [&](auto change) {
      for (std::size_t i = 0; i != all.size(); ++i) {
        if (!all[i]) continue;
        change(*expected[i], i);
        change(*(*arena.root())[i], i);
      }
      arena.unpack(all);
      EXPECT_TRUE(std::ranges::equal(
          all, expected, [](const auto& a, const auto& b) { return a ? *a == *b : !b; }));
    };
    on_both([](auto& track, std::size_t i) {
      if (i > 2000) track.is_live = false;
      for (double& time : track.times) time += 1;
      for (int& value : track.output) value = static_cast<int>(i);
      if (!track.name.empty()) track.name[0] = '!';
    });
    on_both([](auto& track, std::size_t) {
      if (std::ssize(track.hits) < track.room) track.hits.push_back(5);
    });
  }
}

TEST(Leaves, NameTheMemberAtFault) {
  tracks all = make_tracks(400, 3);
  all[399] = std::make_unique<Track>();
  all[399]->name = "last";
  const auto after = [&](auto change) {
    auto arena = ferry::pack(all);
    change(*(*arena.root())[399]);
    arena.unpack(all);
  };
  EXPECT_FERRY_ERROR(after([](auto& track) { ferry::test::scribble(track.is_live, '\2'); }),
                     "[399]", "bool");
  EXPECT_FERRY_ERROR(after([](auto& track) { track.name.data()[4] = 'x'; }), "[399].name",
                     "terminator");
  all[399]->room = -1;
  EXPECT_FERRY_ERROR(ferry::pack(all), "[399].hits", "capacity of -1");

  const slices data(400);
  auto arena = ferry::pack(data.root);
  arena.root()->pointers[300]->count = 99;
  Slices back = data.root;
  EXPECT_FERRY_ERROR(arena.unpack(back), "pointers[300].values", "needs 99");
}

struct Word {
  bool is_rare;
  std::string text;
  std::vector<short> places;
};
FERRY_DESCRIBE(Word, is_rare, text, places);

Word word_of(std::size_t i) {
  return {i % 2 == 0, std::string(i % 4, 'a'), std::vector<short>(i % 3)};
}

TEST(Leaves, AreVerifiedAsStrictlyAsRecords) {
  using words = std::vector<Word>;
  const auto make = [] {
    words all;
    for (std::size_t i = 0; i != 24; ++i) all.push_back(word_of(i));
    return all;
  };
  EXPECT_GT(ferry::test::count_refusals_by_open(make), 400);
}

struct Index {
  std::vector<std::vector<int>> rows;
  std::span<const std::int64_t> extra;
};
FERRY_DESCRIBE(Index, rows, extra);

TEST(Leaves, AreRefusedIfAnotherArrayLiesOverTheirLinks) {
  const std::int64_t number = 7;
  const Index index{std::vector<std::vector<int>>(5000, {1}), {&number, 1}};
  auto arena = ferry::pack(index);
  auto& flat = *arena.root();
  ferry::test::scribble(flat.extra, reinterpret_cast<std::byte*>(&flat.rows[4000]) -
                                        reinterpret_cast<std::byte*>(&flat.extra));
  EXPECT_FERRY_ERROR(ferry::open<Index>(arena.bytes()), "Index.extra", "overlaps");
}

TEST(Leaves, ReadBackAllOfADamagedArenaOrNothing) {
  using words = std::vector<std::unique_ptr<Word>>;
  const auto make = [] {
    words all(48);
    for (std::size_t i = 0; i < 48; i += 3) all[i] = std::make_unique<Word>(word_of(i / 3));
    return all;
  };
  EXPECT_GT(ferry::test::count_refusals_by_read_back(make), 400);
}

TEST(Leaves, KeepAnObjectThatTwoPointersShare) {
  for (const unsigned threads : {1, 16}) {
    slices data(5000);
    EXPECT_FALSE(ferry::test::packed_bytes(data.root, threads).empty());
    data.root.pointers[4000] = data.root.pointers[7];
    auto arena = ferry::pack(data.root, ferry::options{.threads = threads});
    auto& pointers = arena.root()->pointers;
    EXPECT_EQ(pointers[4000].get(), pointers[7].get());
    pointers[4000]->count = pointers[4999]->count = 0;
    arena.unpack(data.root);
    EXPECT_EQ(data.root.pointers[7]->count + data.root.pointers[4999]->count, 0);
  }
}

}  // namespace
