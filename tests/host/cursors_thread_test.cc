// Cursors that are kept as leaves must do exactly what those with records do.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/errors.h"

namespace {

using ferry::test::expect_same_plans;

using Triple = std::array<short, 3>;

struct Reel {
  std::vector<Triple> frames;
  std::string title;
  Triple* head = nullptr;
  const char* word = nullptr;
};
FERRY_DESCRIBE(Reel, frames, title, (head, ferry::into(self.frames)),
               (word, ferry::into(self.title)));

/// Some arrays are empty, and some cursors null or at an end.
std::vector<Reel> make_reels(std::size_t count) {
  std::mt19937 random(count);
  std::vector<Reel> reels(count);
  for (Reel& reel : reels) {
    reel.frames.resize(random() % 4, {1, 2, 3});
    reel.title.resize(random() % 20, 'x');
    if (random() % 4 != 0) reel.head = reel.frames.data() + random() % (reel.frames.size() + 1);
    if (random() % 4 != 0) reel.word = reel.title.data() + random() % (reel.title.size() + 1);
  }
  return reels;
}

struct Bounds {
  int* begin;
  int* end;
};
FERRY_DESCRIBE(Bounds, (begin, ferry::array(self.end - self.begin)),
               (end, ferry::into(self.begin)));

struct AllBounds {
  int count;
  Bounds* all;
};
FERRY_DESCRIBE(AllBounds, count, (all, ferry::array(self.count)));

/// Slices of `values` that start `step` apart, each of up to 4.
std::vector<Bounds> slices_of(std::vector<int>& values, std::size_t step) {
  std::vector<Bounds> all;
  for (std::size_t i = 0; i + 4 < values.size(); i += step)
    all.push_back({&values[i], &values[i + i % 5]});
  return all;
}

TEST(Cursors, GiveTheSamePlanAsRecords) {
  for (const unsigned threads : {1, 16}) {
    for (const std::size_t count : {60, 5000}) {
      SCOPED_TRACE(testing::Message() << count << " on " << threads);
      std::vector<Reel> reels = make_reels(count);
      reels[7].frames.resize(50'000);
      reels[7].head = &reels[7].frames[49'000];
      expect_same_plans(reels, threads);
      std::vector<std::unique_ptr<Reel>> owned;
      for (Reel& reel : reels) {
        reel.word = nullptr;
        owned.push_back(std::make_unique<Reel>(std::move(reel)));
      }
      expect_same_plans(owned, threads);

      std::vector<int> values(16 * count, 1);
      std::vector<Bounds> all = slices_of(values, 16);
      for (const bool native : {false, true})
        expect_same_plans(AllBounds{static_cast<int>(all.size()), all.data()}, threads, native);
    }
  }
}

TEST(Cursors, ComeBackWhereKernelsLeftThem) {
  std::vector<Reel> reels = make_reels(5000);
  reels[4000].frames.resize(3);
  Triple* const frames = reels[4000].head = reels[4000].frames.data();
  auto packed = ferry::pack(reels);
  auto& flat = (*packed.root())[4000];
  (*flat.head)[1] = 7;
  packed.unpack(reels);
  EXPECT_EQ(frames[0][1], 7);

  reels[4000].head = frames + 1;
  packed.unpack(reels);
  EXPECT_EQ(reels[4000].head, frames);

  flat.head = flat.frames.end();
  packed.unpack(reels);
  EXPECT_EQ(reels[4000].head, frames + 3);
}

TEST(Cursors, AreRefusedOutsideTheirArrays) {
  std::vector<Reel> reels = make_reels(200);
  reels[150].frames.reserve(4);
  reels[150].frames.resize(2);
  Triple* const frames = reels[150].frames.data();
  for (Triple* const stray : {frames + 3, reinterpret_cast<Triple*>(&frames[0][1])}) {
    reels[150].head = stray;
    EXPECT_FERRY_ERROR(ferry::pack(reels), "[150].head", "outside the array");
  }
}

TEST(Cursors, CannotMakeAnEmptyArraySeemLong) {
  for (const std::size_t count : {2, 200}) {
    std::vector<Reel> reels(count, {.frames = {Triple{}}, .title = ""});
    reels[1].frames.clear();
    reels[1].head = reels[1].frames.data();
    auto packed = ferry::pack(reels);
    EXPECT_NO_THROW(ferry::open<std::vector<Reel>>(packed.bytes()));
    auto& flat = *packed.root();
    flat[1].head = flat[0].frames.end();
    EXPECT_FERRY_ERROR(ferry::open<std::vector<Reel>>(packed.bytes()), "[1].head",
                       "outside the array");
    packed.unpack(reels);
    EXPECT_EQ(reels[1].head, reels[1].frames.data());
  }
}

struct Idle {
  int count;
  int* items;
  std::vector<int> roomy;
  std::optional<int> absent;
  int *in_items, *in_roomy, *in_absent;
};
FERRY_DESCRIBE(Idle, count, (items, ferry::array(self.count)), (roomy, ferry::capacity(4)), absent,
               (in_items, ferry::into(self.items)), (in_roomy, ferry::into(self.roomy)),
               (in_absent, ferry::into(self.absent)));

TEST(Cursors, IntoEmptyArraysOpenAsTheyWerePacked) {
  int stale = 0;
  for (int* const items : {&stale, static_cast<int*>(nullptr)}) {
    auto packed = ferry::pack(Idle{0, items, {}, {}, &stale, &stale, &stale});
    EXPECT_NO_THROW(ferry::open<Idle>(packed.bytes()));
    packed.root()->items = &packed.root()->count;
    EXPECT_FERRY_ERROR(ferry::open<Idle>(packed.bytes()), "Idle.in_items", "outside the array");
  }
}

TEST(Cursors, AreVerifiedAndReadBackAsStrictlyAsRecords) {
  const auto make = [] { return make_reels(14); };
  EXPECT_GT(ferry::test::count_refusals_by_open(make), 300);
  EXPECT_GT(ferry::test::count_refusals_by_read_back(make, true), 300);
}

TEST(Cursors, KeepTheOverlapOfTheirArrays) {
  std::vector<int> values(400, 1);
  const std::vector<Bounds> all = slices_of(values, 1);
  auto packed = ferry::pack(all);
  const auto& flat = *packed.root();
  EXPECT_EQ(flat[302].end.get(), flat[304].begin.get());
}

struct Pair {
  std::vector<int> first;
  std::vector<int> second;
  bool is_in_second = false;
  int* at = nullptr;
};
FERRY_DESCRIBE(Pair, first, second, is_in_second,
               (at, ferry::into(self.is_in_second ? self.second : self.first)));

TEST(Cursors, FollowARuleThatChoosesItsArray) {
  std::vector<Pair> pairs(200, {{1, 2}, {3, 4}});
  for (Pair& pair : pairs) pair.at = &pair.first[1];
  expect_same_plans(pairs, 1);
  auto packed = ferry::pack(pairs);
  (*packed.root())[199].is_in_second = true;
  EXPECT_FERRY_ERROR(packed.unpack(pairs), "[199].at", "outside the array");
  EXPECT_FERRY_ERROR(ferry::open<std::vector<Pair>>(packed.bytes()), "[199].at");

  pairs[199].is_in_second = true;
  pairs[199].at = &pairs[199].second[1];
  expect_same_plans(pairs, 1, false, false);
  packed = ferry::pack(pairs);
  EXPECT_EQ(*(*packed.root())[199].at, 4);
}

struct Sent {
  std::vector<int> values;
  int* at = nullptr;
};
FERRY_DESCRIBE(Sent, (values, ferry::in), (at, ferry::into(self.values)));

TEST(Cursors, BringBackAnInputThatTheyMayWrite) {
  std::vector<Sent> all(200, {{1, 2}});
  for (Sent& next : all) next.at = &next.values[1];
  expect_same_plans(all, 1, false, false);
  auto packed = ferry::pack(all);
  *(*packed.root())[199].at = 5;
  packed.unpack(all);
  EXPECT_EQ(all[199].values[1], 5);
}

}  // namespace
