// Read-back that resizes and makes many objects, on several threads.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/errors.h"

namespace {

using ferry::test::packed_bytes;

constexpr unsigned threads = 3;
constexpr int count = 5000;

struct Record {
  std::vector<std::string> words;
  std::map<int, std::vector<int>> index;
  std::optional<std::list<int>> history;
  std::unique_ptr<int> number;
  std::shared_ptr<int> shared;
  std::vector<bool> flags;
};
FERRY_DESCRIBE(Record, words, index, history, number, shared, flags);
using Records = std::vector<Record>;

Records make_records(int size, int salt) {
  Records all(size);
  for (int n = salt; Record& next : all) {
    next.words.reserve(n % 5);
    next.words.assign(n % 4, std::string(n % 37, 'a'));
    for (int key = 0; key != n % 3; ++key) next.index[key + n].assign(n % 7, n);
    if (n % 2 == 0) next.history.emplace(n % 3, n);
    if (n % 5 != 0) next.number = std::make_unique<int>(n);
    if (n % 6 != 0) next.shared = std::make_shared<int>(n);
    next.flags.assign(n % 11, n % 2 == 0);
    ++n;
  }
  return all;
}

TEST(Reshape, OpenedRecordsReplaceAnyOthers) {
  const auto bytes = packed_bytes(make_records(count, 0));
  for (const int size : {0, count / 2, 2 * count}) {
    Records records = make_records(size, 1);
    ferry::open<Records>(bytes, {.threads = threads}).unpack(records);
    EXPECT_TRUE(packed_bytes(records) == bytes) << "into " << size;
  }
}

TEST(Reshape, SwappedRecordsComeBackOrNothingDoes) {
  Records records = make_records(count, 0);
  const auto before = packed_bytes(records);
  const std::string* const words = records[1].words.data();
  const int* const number = records[1].number.get();
  auto arena = ferry::pack(records, ferry::options{.threads = threads});
  auto& flats = *arena.root();
  for (int i = 0; i != count / 2; ++i) swap(flats[i], flats[count - 1 - i]);

  // One fault is found by a thread, and the other after the threads of its level.
  int& key = const_cast<int&>(flats[count - 3].index.begin()->first);
  key += 10;
  EXPECT_FERRY_ERROR(arena.unpack(records), "[4997].index", "out of order");
  key -= 10;
  flats[count - 1].number = flats[1].number;
  EXPECT_FERRY_ERROR(arena.unpack(records), "[4999].number", "only one may own it");
  flats[count - 1].number = nullptr;
  EXPECT_TRUE(packed_bytes(records) == before);
  EXPECT_EQ(records[1].words.data(), words);

  arena.unpack(records);
  Records expected = make_records(count, 0);
  std::ranges::reverse(expected);
  EXPECT_TRUE(packed_bytes(records) == packed_bytes(expected));
  EXPECT_EQ(records[count - 2].number.get(), number);
}

struct Row {
  int size;
  int* values;
};
FERRY_DESCRIBE(Row, size, (values, ferry::array(self.size)));

TEST(Reshape, RawArraysGoHome) {
  std::vector<std::vector<int>> storage;
  std::vector<Row> rows;
  for (int i = 0; i != count; ++i)
    rows.push_back({1 + i % 3, storage.emplace_back(1 + i % 3).data()});
  auto arena = ferry::pack(rows, ferry::options{.threads = threads});
  auto& flats = *arena.root();
  for (int i = 0; i != count; ++i) flats[i].values[0] = i;
  for (int i = 0; i != count / 2; ++i) swap(flats[i], flats[count - 1 - i]);
  arena.unpack(rows);
  for (int i = 0; i != count; ++i) {
    ASSERT_EQ(rows[count - 1 - i].values, storage[i].data());
    ASSERT_EQ(storage[i][0], i);
  }
}

std::atomic<int> calls_from_other_threads = 0;

void note_thread() {
  static const std::thread::id first = std::this_thread::get_id();
  if (std::this_thread::get_id() != first) ++calls_from_other_threads;
}

class WatchedPool : public std::pmr::monotonic_buffer_resource {
 protected:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    note_thread();
    return monotonic_buffer_resource::do_allocate(bytes, alignment);
  }
};

struct Watched {
  Watched() { note_thread(); }
  std::string name;
};
FERRY_DESCRIBE(Watched, name);

TEST(Reshape, WhatMayShareStateIsMadeOnTheCallingThread) {
  note_thread();
  using Pooled = std::pmr::vector<std::pmr::vector<int>>;
  const Pooled rows(count, std::pmr::vector<int>(3, 7));
  const auto row_bytes = packed_bytes(rows);
  WatchedPool pool;
  Pooled fresh_rows(&pool);
  ferry::open<Pooled>(row_bytes, {.threads = threads}).unpack(fresh_rows);
  EXPECT_EQ(fresh_rows, rows);

  using Groups = std::vector<std::vector<Watched>>;
  const auto group_bytes = packed_bytes(Groups(count, std::vector<Watched>(2)));
  Groups fresh_groups;
  ferry::open<Groups>(group_bytes, {.threads = threads}).unpack(fresh_groups);
  EXPECT_TRUE(packed_bytes(fresh_groups) == group_bytes);
  EXPECT_EQ(calls_from_other_threads, 0);
}

struct Numbered {
  int number = (note_thread(), 0);
};

TEST(Reshape, AMemberInitialiserWithEffectsRunsOnTheCallingThread) {
  note_thread();
  using Groups = std::vector<std::vector<Numbered>>;
  const auto bytes = packed_bytes(Groups(std::size_t{10} * count, std::vector<Numbered>(2, {5})));
  Groups fresh;
  ferry::open<Groups>(bytes, {.threads = threads}).unpack(fresh);
  EXPECT_EQ(fresh.back().at(1).number, 5);
  EXPECT_EQ(calls_from_other_threads, 0);
}

struct Bag {
  std::pmr::vector<int> items;
};
FERRY_DESCRIBE(Bag, (items, ferry::capacity(2)));

TEST(Reshape, ContainersThatShareAPoolGrowOnTheCallingThread) {
  note_thread();
  WatchedPool pool;
  std::vector<Bag> rows;
  rows.reserve(std::size_t{10} * count);
  for (int i = 0; i != 10 * count; ++i) rows.push_back({std::pmr::vector<int>(&pool)});
  auto arena = ferry::pack(rows, ferry::options{.threads = threads});
  for (auto& row : *arena.root()) row.items.push_back(7);
  arena.unpack(rows);
  EXPECT_EQ(rows.back().items.at(0), 7);
  EXPECT_EQ(calls_from_other_threads, 0);
}

TEST(Reshape, ALargeMapGetsItsNodesFromManyThreads) {
  std::map<int, std::string> source;
  for (int i = 0; i != 30'000; ++i) source[7 * i] = std::to_string(i);
  const auto arena = ferry::pack(source);
  std::map<int, std::string> fresh = {{-1, "old"}};
  ferry::open<decltype(source)>(arena.bytes(), {.threads = 4}).unpack(fresh);
  EXPECT_TRUE(fresh == source);
}

TEST(Reshape, AHashTableMakesItsNodesWithItsOwnHash) {
  using table = std::unordered_map<int, int, std::size_t (*)(int)>;
  const auto hash = [](int key) { return static_cast<std::size_t>(key); };
  const table source({{1, 2}, {3, 4}}, 0, hash);
  const auto arena = ferry::pack(source);
  table fresh(0, hash);
  ferry::open<table>(arena.bytes()).unpack(fresh);
  EXPECT_TRUE(fresh == source);
}

TEST(Reshape, ALargeHashTableKeepsTheOrderOfEqualKeys) {
  std::unordered_multimap<std::int64_t, int> table;
  for (int i = 0; i != 140'000; ++i) table.emplace((i % 50'000 - 25'000) * std::int64_t{i % 7}, i);
  const std::multimap<std::int64_t, int> sorted(table.begin(), table.end());
  for (const unsigned limit : {1U, threads}) {
    const auto arena = ferry::pack(table, ferry::options{.threads = limit});
    EXPECT_TRUE(std::equal(
        sorted.begin(), sorted.end(), arena.root()->begin(), arena.root()->end(),
        [](const auto& a, const auto& b) { return a.first == b.first && a.second == b.second; }));
  }
}

}  // namespace
