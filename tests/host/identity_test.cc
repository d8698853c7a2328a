// Shared targets, cycles, overlapping arrays and interior pointers arrive as they were.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/errors.h"

namespace {

using ferry::flat;

struct Node {
  int value;
  Node* next;
};
FERRY_DESCRIBE(Node, value, (next, ferry::one));

TEST(Identity, CyclesCloseAndIncludeTheRoot) {
  Node second{2, nullptr};
  Node first{1, &second};
  second.next = &first;
  auto arena = ferry::pack(first);
  EXPECT_TRUE(arena.root()->next->next == arena.root());
  EXPECT_EQ(arena.stats().blocks, 2U);
  arena.root()->next->next->value = 10;
  arena.unpack(first);
  EXPECT_EQ(first.value, 10);
}

TEST(Identity, SharedTargetIsSentOnce) {
  Node shared{1, nullptr};
  const auto arena = ferry::pack(std::vector<Node>(100, {0, &shared}));
  EXPECT_TRUE(arena.root()->front().next == arena.root()->back().next);
  EXPECT_EQ(arena.stats().blocks, 3U);
}

TEST(Identity, ListOfTenMillionNodesNeedsNoStack) {
  std::vector<Node> nodes(10'000'000);
  for (std::size_t i = 1; i != nodes.size(); ++i) nodes[i - 1].next = &nodes[i];
  auto arena = ferry::pack(nodes[0]);
  int length = 0;
  for (auto* at = arena.root(); at != nullptr; at = at->next) at->value = ++length;
  arena.unpack(nodes[0]);
  EXPECT_EQ(nodes.back().value, 10'000'000);
}

using Views = std::vector<std::span<int>>;

TEST(Identity, OverlappingArraysStillOverlap) {
  int values[] = {0, 1, 2, 3, 4, 5, 6};
  Views views = {{values + 2, 3}, {values, 3}, {values + 4, 3}, {values + 3, 1}};
  auto arena = ferry::pack(views);
  const auto& root = *ferry::open<Views>(arena.bytes()).root();
  for (const auto& view : root) {
    for (int& value : view) value += 10;
  }
  arena.unpack(views);
  EXPECT_EQ(std::vector(values, values + 7), (std::vector{10, 11, 22, 23, 24, 15, 16}));
}

TEST(Identity, OverlappingArraysOfStructsStillOverlap) {
  Node nodes[3] = {{0, nodes + 2}, {1, nodes}, {2, nullptr}};
  std::vector<std::span<Node>> views = {{nodes + 1, 2}, {nodes, 2}};
  auto arena = ferry::pack(views);
  auto& root = *arena.root();
  EXPECT_EQ(root[0].data(), &root[1][1]);
  root[0][1].next = &root[1][1];
  arena.unpack(views);
  EXPECT_EQ(nodes[2].next, nodes + 1);
}

struct Neighbours {
  char* first;
  char* end;
  char* second;
};
FERRY_DESCRIBE(Neighbours, (first, ferry::array(3)), (end, ferry::into(self.first)),
               (second, ferry::array(3).align(64)));

TEST(Identity, OnePastTheEndIsNotTheNextAllocation) {
  char text[] = "abcdef";
  Neighbours both{text, text + 3, text + 3};
  const auto arena = ferry::pack(both);
  EXPECT_EQ(arena.root()->end - arena.root()->first, 3);
  EXPECT_TRUE(arena.root()->end != arena.root()->second);
  arena.unpack(both);
  EXPECT_EQ(both.end, text + 3);
}

struct Item {
  std::vector<int> numbers;
  std::string name;
  double weight = 0;
  std::optional<double> limit;
};
struct Store {
  double* weight = nullptr;
  double* limit = nullptr;
  double* price = nullptr;
  int* number = nullptr;
  Item* item = nullptr;
  std::string_view name;
  std::vector<int>* numbers = nullptr;
  std::vector<Item> items;
  std::map<int, double> prices;
};
FERRY_DESCRIBE(Item, numbers, name, weight, limit);
FERRY_DESCRIBE(Store, ((weight, limit, price, number, item, numbers), ferry::one), name, items,
               prices);

void expect_pointers_at(const Store& store, std::size_t index) {
  const Item& item = store.items[index];
  EXPECT_EQ(store.weight, &item.weight);
  EXPECT_EQ(store.limit, &*item.limit);
  EXPECT_EQ(store.price, &store.prices.at(index));
  EXPECT_EQ(store.number, &item.numbers[1]);
  EXPECT_EQ(store.item, &item);
  EXPECT_EQ(store.numbers, &item.numbers);
  EXPECT_EQ(store.name.data(), item.name.data() + 1);
}

TEST(Identity, InteriorPointersAreTranslatedByMember) {
  Store store;
  store.items = {{{1, 2}, "a name too long to lie inside", 1, 2}, {{3, 4}, "short", 3, 4}};
  store.prices = {{0, 5}, {1, 6}};
  Item& item = store.items[1];
  store.weight = &item.weight;
  store.limit = &*item.limit;
  store.price = &store.prices[1];
  store.number = &item.numbers[1];
  store.item = &item;
  store.numbers = &item.numbers;
  store.name = std::string_view(item.name).substr(1, 2);

  auto arena = ferry::pack(store);
  flat<Store>& root = *arena.root();
  EXPECT_TRUE(root.weight == &root.items[1].weight && root.limit == &*root.items[1].limit);
  EXPECT_TRUE(root.price == &root.prices.find(1)->second &&
              root.number == &root.items[1].numbers[1]);
  EXPECT_TRUE(root.item == &root.items[1] && root.numbers == &root.items[1].numbers);
  EXPECT_EQ(root.name.data(), root.items[1].name.data() + 1);

  Store fresh;
  ferry::open<Store>(arena.bytes()).unpack(fresh);
  expect_pointers_at(fresh, 1);

  flat<Item>& first = root.items[0];
  root.weight = &first.weight;
  root.limit = &*first.limit;
  root.price = &root.prices.begin()->second;
  root.number = &first.numbers[1];
  root.item = &first;
  root.numbers = &first.numbers;
  root.name.assign(first.name.data() + 1, 2);
  arena.unpack(store);
  expect_pointers_at(store, 0);
}

TEST(Identity, ShortStringOfASharedElementIsSentOnce) {
  Store store;
  store.items = {{{}, "short", 0, {}}, {}};
  const std::uint64_t blocks = ferry::pack(store).stats().blocks;
  store.item = store.items.data();
  EXPECT_EQ(ferry::pack(store).stats().blocks, blocks);
}

struct Punned {
  Node* node;
  Neighbours* other;
};
FERRY_DESCRIBE(Punned, ((node, other), ferry::one));

TEST(Identity, UnrelatedTypesMayNotOverlap) {
  char text[] = "abc";
  Neighbours other{text, nullptr, text};
  const Punned punned{reinterpret_cast<Node*>(&other), &other};
  EXPECT_FERRY_ERROR(ferry::pack(punned), "Punned.other", "overlaps Punned.node");
}

struct Peeking {
  int* target;
  std::uintptr_t* bits;
};
FERRY_DESCRIBE(Peeking, ((target, bits), ferry::one));

TEST(Identity, ANumberMayNotLieOverAPointer) {
  int target = 0;
  Peeking peeking{&target, nullptr};
  peeking.bits = reinterpret_cast<std::uintptr_t*>(&peeking.target);
  EXPECT_FERRY_ERROR(ferry::pack(peeking), "Peeking.bits", "no object of its type");
}

struct Bytes {
  std::span<std::byte> bytes;
  std::span<double> numbers;
};
FERRY_DESCRIBE(Bytes, bytes, numbers);

TEST(Identity, PlainArraysOfDifferentTypesOverlapAndStayAligned) {
  double numbers[3] = {1, 2, 3};
  const auto arena = ferry::pack(
      Bytes{std::as_writable_bytes(std::span(numbers)).subspan(3, 9), {numbers + 1, 2}});
  const flat<Bytes>& root = *ferry::open<Bytes>(arena.bytes()).root();
  EXPECT_EQ(static_cast<void*>(root.bytes.data() + 5), root.numbers.data());
  EXPECT_EQ(root.numbers[1], 3);
}

}  // namespace
