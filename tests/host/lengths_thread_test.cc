// Leaves whose lengths change must come back exactly as arrays with records do.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/errors.h"

namespace {

/// Like some containers of users, it moves at every `resize`.
struct Exact {
  std::vector<int> held;
};

}  // namespace

template <>
struct ferry::container<Exact> {
  static auto elements(Exact& exact) { return std::span(exact.held); }
  static void resize(Exact& exact, std::size_t size) {
    std::vector<int> other = exact.held;
    other.resize(size);
    exact.held.swap(other);
  }
};

namespace {

struct Bin {
  int total = 0;
  std::vector<int> hits;
  std::string name;
  std::vector<short> kept;
  std::vector<int> given;

  bool operator==(const Bin&) const = default;
};
FERRY_DESCRIBE(Bin, total, (hits, ferry::capacity(self.name.size() == 9 ? 100'000 : 6)), name, kept,
               (given, ferry::in));

std::vector<Bin> make_bins(std::size_t count) {
  std::vector<Bin> bins(count);
  for (std::size_t i = 0; i != count; ++i) {
    bins[i] = {0, std::vector<int>(i % 3, 1), std::string(i == 70 ? 9 : i % 4, 'x'),
               std::vector<short>(i % 5, 2), std::vector<int>(i % 2, 3)};
  }
  return bins;
}

/// Changes an object and its flat twin alike. Each bin's `hits` get any length that fits.
void refill(auto& bins, unsigned seed) {
  std::mt19937 random(seed);
  for (auto& bin : bins) {
    bin.hits.clear();
    const std::size_t count = bin.name.size() == 9 ? 90'000 : random() % 7;
    while (bin.hits.size() != count)
      bin.hits.push_back(bin.total += static_cast<int>(random() % 9));
    for (short& value : bin.kept) ++value;
  }
}

TEST(Lengths, OfGrowableLeavesComeBackAgainAndAgain) {
  for (const unsigned threads : {1, 16}) {
    std::vector<Bin> bins = make_bins(5000);
    std::vector<Bin> expected = bins;
    ferry::test::expect_same_plans(bins, threads);
    auto packed = ferry::pack(bins, ferry::options{.threads = threads});
    for (const unsigned seed : {1, 2, 3}) {
      refill(*packed.root(), seed);
      refill(expected, seed);
      packed.unpack(bins);
      ASSERT_TRUE(bins == expected) << seed;
      bins[4000].hits = std::vector<int>(50, -1);
    }
  }
}

TEST(Lengths, OfFixedLeavesMayShrinkOrDifferOnTheHost) {
  std::vector<Bin> bins = make_bins(5000);
  std::vector<Bin> expected = bins;
  auto packed = ferry::pack(bins, ferry::options{.threads = 16});
  auto& kept = (*packed.root())[4999].kept;
  kept.assign(kept.data(), 1);
  expected[4999].kept.resize(1);
  bins[10].kept.resize(30);
  bins[11].kept = {};
  const short* const untouched = bins[12].kept.data();
  packed.unpack(bins);
  EXPECT_TRUE(bins == expected);
  EXPECT_EQ(bins[12].kept.data(), untouched);
}

TEST(Lengths, LeaveAnInputAloneAndBringBackAChangedString) {
  std::vector<Bin> bins = make_bins(200);
  std::vector<Bin> expected = bins;
  auto packed = ferry::pack(bins);
  refill(*packed.root(), 1);
  refill(expected, 1);
  bins[5].given = expected[5].given = {7, 8, 9};
  bins[6].name = "a name that needs another buffer";
  packed.unpack(bins);
  EXPECT_TRUE(bins == expected);
}

TEST(Lengths, PastACapacityChangeNothing) {
  std::vector<Bin> bins = make_bins(5000);
  const auto after = [&](auto change) {
    auto packed = ferry::pack(bins, ferry::options{.threads = 16});
    refill(*packed.root(), 1);
    change((*packed.root())[4998]);
    packed.unpack(bins);
  };
  const auto overfill = [](auto& bin) {
    bin.hits.clear();
    for (int i = 0; i != 8; ++i) bin.hits.push_back(i);
  };
  EXPECT_THROW(after(overfill), ferry::overflow);
  EXPECT_FERRY_ERROR(after(overfill), "[4998].hits", "needs 8 elements");
  EXPECT_FERRY_ERROR(after([](auto& bin) { bin.kept.push_back(1); }), "[4998].kept", "no capacity");
  EXPECT_TRUE(bins == make_bins(5000));
}

TEST(Lengths, OfADamagedArenaComeBackWholeOrNotAtAll) {
  const auto make = [] {
    std::vector<Bin> bins = make_bins(12);
    for (Bin& bin : bins) bin.given.clear();  // Only `open` would bring back damage to these.
    return bins;
  };
  EXPECT_GT(ferry::test::count_refusals_by_read_back(make), 300);
  EXPECT_GT(ferry::test::count_refusals_by_open(make), 300);
}

struct Drawer {
  Exact items;
};
FERRY_DESCRIBE(Drawer, (items, ferry::capacity(4)));

TEST(Lengths, ThatStayMoveNoContainer) {
  std::vector<Drawer> drawers(100, {{{1, 2}}});
  const int* const unchanged = drawers[1].items.held.data();
  auto packed = ferry::pack(drawers);
  (*packed.root())[0].items.push_back(3);
  (*packed.root())[2].items.pop_back();
  packed.unpack(drawers);
  EXPECT_EQ(drawers[0].items.held, (std::vector{1, 2, 3}));
  EXPECT_EQ(drawers[1].items.held.data(), unchanged);
  EXPECT_EQ(drawers[2].items.held, std::vector{1});
}

struct Shelf {
  int count;
  int capacity;
  int* items;
  int left;
  int* stock;
};
FERRY_DESCRIBE(Shelf, count, capacity, (items, ferry::array(self.count).capacity(self.capacity)),
               left, (stock, ferry::array(self.left)));

/// Each has 8 integers, of which `items` may use the first 3 and `stock` 3 from the fifth on.
class RawLengths : public testing::Test {
 protected:
  RawLengths() {
    for (std::size_t i = 0; i != shelves.size(); ++i)
      shelves[i] = {1, 3, &memory[8 * i], 3, &memory[8 * i + 4]};
  }

  std::vector<int> memory_of(std::ptrdiff_t shelf) const {
    return {memory.begin() + 8 * shelf, memory.begin() + 8 * shelf + 8};
  }

  std::vector<Shelf> shelves = std::vector<Shelf>(3000);
  std::vector<int> memory = std::vector<int>(8 * shelves.size(), 1);
};

TEST_F(RawLengths, BringBackOnlyWhatIsInUse) {
  auto packed = ferry::pack(shelves, ferry::options{.threads = 16});
  for (auto& shelf : *packed.root()) {
    std::fill_n(shelf.items.get(), 3, 5);
    std::fill_n(shelf.stock.get(), 3, 6);
    shelf.count = 2;
  }
  (*packed.root())[2999].left = 1;
  packed.unpack(shelves);
  EXPECT_EQ(memory_of(0), (std::vector{5, 5, 1, 1, 6, 6, 6, 1}));
  EXPECT_EQ(memory_of(2999), (std::vector{5, 5, 1, 1, 6, 1, 1, 1}));
  EXPECT_EQ(shelves[2999].count, 2);
  EXPECT_EQ(shelves[2999].left, 1);

  (*packed.root())[2999].count = 3;
  packed.unpack(shelves);
  EXPECT_EQ(memory_of(2999), (std::vector{5, 5, 5, 1, 6, 1, 1, 1}));
}

TEST_F(RawLengths, AreRefusedPastTheMemoryOfEitherSide) {
  const auto after = [&](auto change) {
    std::vector<Shelf> copy = shelves;
    auto packed = ferry::pack(copy);
    for (auto& shelf : *packed.root()) shelf.items[0] = 9;
    change((*packed.root())[2000], copy[2000]);
    packed.unpack(copy);
  };
  EXPECT_FERRY_ERROR(after([](auto& flat, Shelf&) { flat.count = 4; }), "[2000].items", "needs 4");
  EXPECT_FERRY_ERROR(after([](auto& flat, Shelf&) { flat.count = -1; }), "[2000].items", "-1");
  EXPECT_FERRY_ERROR(after([](auto& flat, Shelf&) { flat.count = flat.capacity = 4; }), "[2000]");
  EXPECT_FERRY_ERROR(after([](auto& flat, Shelf&) { flat.left = 4; }), "[2000]");
  EXPECT_FERRY_ERROR(after([](auto&, Shelf& host) { host.capacity = 2; }), "[2000].items");
  EXPECT_EQ(std::ranges::count(memory, 1), std::ssize(memory));
}

TEST_F(RawLengths, GoWhereTheHostNowLeads) {
  auto packed = ferry::pack(shelves);
  auto& flat = (*packed.root())[7];
  flat.items[flat.count++] = 4;
  std::vector<int> other(3);
  shelves[7].items = other.data();
  packed.unpack(shelves);
  EXPECT_EQ(other, (std::vector{1, 4, 0}));
  EXPECT_EQ(memory_of(7), std::vector<int>(8, 1));
}

}  // namespace
