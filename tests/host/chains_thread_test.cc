// Long lists whose nodes also hold containers.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/errors.h"

namespace ferry::test {
namespace {

struct Entry {
  Entry* previous = nullptr;
  std::string name;
  Entry* next = nullptr;
  std::optional<int> number;
  bool is_odd = false;
  int count = 0;
  int* items = nullptr;
};
FERRY_DESCRIBE(Entry, ((previous, next), one), name, number, is_odd, count,
               (items, array(self.count)));

struct Diary {
  std::vector<std::unique_ptr<Entry>> entries;
  std::vector<std::unique_ptr<int>> items;
  Entry* first;
  Entry* last;
};
FERRY_DESCRIBE(Diary, ((entries, items), skip), ((first, last), one));

Diary make_diary(int length, bool is_double) {
  Diary diary{};
  for (int i = 0; i != length; ++i) {
    Entry& entry = *diary.entries.emplace_back(std::make_unique<Entry>());
    entry.name = std::string(i % 24, 'e');
    if (i % 3 == 0) entry.number = i;
    entry.is_odd = i % 2 != 0;
    entry.count = 1;
    entry.items = diary.items.emplace_back(std::make_unique<int>(i)).get();
    if (i == 0) continue;
    diary.entries[i - 1]->next = &entry;
    if (is_double) entry.previous = diary.entries[i - 1].get();
  }
  diary.first = diary.entries.front().get();
  if (is_double) diary.last = diary.entries.back().get();
  return diary;
}

/// The bytes of a walk that goes level by level.
template <class T>
std::vector<std::byte> bytes_by_level(const T& object) {
  auto& type = const_cast<detail::root_type&>(detail::root_type_of<T, void>());
  type.has_chains = false;
  std::vector<std::byte> bytes = packed_bytes(object, 1);
  type.has_chains = true;
  return bytes;
}

TEST(Chains, GiveTheSameBytesAsLevels) {
  for (const bool is_double : {false, true}) {
    for (const int length : {1, 17, 100, 12'000}) {
      const Diary diary = make_diary(length, is_double);
      const auto arena = pack(diary, options{.threads = 4});
      EXPECT_TRUE(copy_of(arena) == bytes_by_level(diary));
      int i = 0;
      for (const auto* at = open<Diary>(arena.bytes()).root()->first.get(); at; at = at->next)
        ASSERT_EQ(at->items[0], i++);
      EXPECT_EQ(i, length);
    }
  }
}

TEST(Chains, EndAtACycle) {
  Diary diary = make_diary(3000, false);
  diary.entries.back()->next = diary.entries[1000].get();
  const auto arena = pack(diary);
  EXPECT_TRUE(copy_of(arena) == bytes_by_level(diary));
  const auto* at = open<Diary>(arena.bytes()).root()->first.get();
  for (int i = 0; i != 3005; ++i) at = at->next;
  EXPECT_EQ(at->items[0], 1005);
}

TEST(Chains, NameTheMemberAtFault) {
  Diary diary = make_diary(200, false);
  auto arena = pack(diary);
  diary.entries[150]->count = -1;
  EXPECT_FERRY_ERROR(pack(diary), "Diary.first.next", "(135 more)", ".items: a count of -1");
  auto* at = arena.root()->first.get();
  for (int i = 0; i != 150; ++i) at = at->next;
  scribble(at->next, std::int64_t{1} << 30);
  EXPECT_FERRY_ERROR(open<Diary>(arena.bytes()), "(135 more)", ".next: it leads out of the arena");
}

TEST(Chains, DamageIsFound) {
  EXPECT_GT(count_refusals_by_open([] { return make_diary(24, false); }), 500);
}

TEST(Chains, ComeBackOnManyThreads) {
  Diary diary = make_diary(10'000, false);
  auto arena = pack(diary, options{.threads = 4});
  for (auto* at = arena.root()->first.get(); at; at = at->next) at->items[0] *= 2;
  arena.unpack(diary);
  EXPECT_EQ(*diary.items[9999], 19'998);
}

TEST(Chains, AreNotReadPastANodeThatTheHostHasFreed) {
  Diary diary = make_diary(10'000, false);
  const auto arena = pack(diary, options{.threads = 4});
  const auto root = detail::root_of<none>(diary);
  EXPECT_TRUE(arena.image().plan()->matches({&root, 1}));
  diary.entries[4999]->next = nullptr;
  diary.entries.resize(5000);
  EXPECT_FALSE(arena.image().plan()->matches({&root, 1}));
}

struct Cargo {
  bool is_heavy = false;
  std::vector<int> items;
  const char* label = "cargo";
};
FERRY_DESCRIBE(Cargo, is_heavy, items, (label, c_string));

struct Coupling;

struct Wagon {
  std::shared_ptr<Cargo> cargo;
  std::shared_ptr<double> weight;
  std::unique_ptr<std::vector<std::vector<int>>> papers;  ///< A chain cannot follow these.
  std::unique_ptr<Coupling> rear;
};

struct Coupling {
  std::unique_ptr<Wagon> next;
};
FERRY_DESCRIBE(Wagon, cargo, weight, papers, rear);
FERRY_DESCRIBE(Coupling, next);

/// Every `period` wagons share their cargo and weight.
Wagon make_train(int length, int period) {
  Wagon first;
  const Wagon* model = nullptr;
  Wagon* at = &first;
  for (int i = 0; i != length; ++i, at = at->rear->next.get()) {
    if (i % period == 0) model = at;
    at->cargo = model == at ? std::make_shared<Cargo>(Cargo{true, {i}}) : model->cargo;
    at->weight = model == at ? std::make_shared<double>(i) : model->weight;
    if (i % 700 == 5)
      at->papers = std::make_unique<std::vector<std::vector<int>>>(2, std::vector{i});
    at->rear = std::make_unique<Coupling>(Coupling{std::make_unique<Wagon>()});
  }
  return first;
}

TEST(Chains, MayHaveSeveralTypes) {
  for (const int period : {1, 3}) {
    Wagon train = make_train(2500, period);
    auto arena = pack(train, options{.threads = 4});
    EXPECT_TRUE(copy_of(arena) == bytes_by_level(train));
    int i = 0;
    for (auto* at = open<Wagon>(arena.bytes()).root(); at->rear; at = at->rear->next, ++i) {
      ASSERT_EQ(at->cargo->items[0], i / period * period);
      *at->weight += 1;
    }
    EXPECT_EQ(i, 2500);
    arena.unpack(train);
    EXPECT_EQ(*train.weight, period);
  }
  EXPECT_GT(count_refusals_by_open([] { return make_train(12, 2); }), 300);
}

}  // namespace
}  // namespace ferry::test
