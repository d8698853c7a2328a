// Standard types, nested and with allocators: what a kernel sees, and what comes back.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <array>
#include <complex>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include "tests/support/bytes.h"

namespace {

using ferry::flat;
using ferry::test::packed_bytes;

/// Expects `a` and `b` each to come back as itself, into the other and into a fresh object.
template <class T>
void expect_round_trips(const T& a, const T& b) {
  for (const auto& [sent, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    T same = *sent;
    const auto arena = ferry::pack(same);
    arena.unpack(same);
    EXPECT_TRUE(same == *sent);
    T different = *other;
    arena.unpack(different);
    EXPECT_TRUE(different == *sent);
    T fresh{};
    ferry::open<T>(arena.bytes()).unpack(fresh);
    EXPECT_TRUE(fresh == *sent);
  }
}

const std::string long_text = "text that is too long to lie inside its string";

TEST(StandardTypes, Sequences) {
  expect_round_trips<std::vector<std::string>>({"", "a", long_text}, {long_text, "b"});
  expect_round_trips<std::deque<std::list<std::u32string>>>({{U"a", U""}, {}},
                                                            {{}, {U"b"}, {U"c"}});
  expect_round_trips<std::vector<std::vector<bool>>>({{true}, std::vector(99, true)},
                                                     {{false, true}, {}, {true}});
}

TEST(StandardTypes, MapsAndSets) {
  expect_round_trips<std::map<std::string, std::set<int, std::greater<>>>>(
      {{"a", {1, 2}}, {long_text, {}}}, {{"b", {3}}});
  expect_round_trips<std::unordered_map<int, std::unordered_set<std::string>>>(
      {{1, {"a", "b"}}}, {{2, {}}, {0, {long_text}}});
  expect_round_trips<std::multimap<std::pair<int, int>, char>>({{{1, 1}, 'b'}, {{1, 1}, 'a'}},
                                                               {{{2, 0}, 'c'}});
}

TEST(StandardTypes, TuplesAndAlternatives) {
  using Choice = std::variant<std::monostate, int, std::string, std::optional<std::vector<int>>>;
  using Row = std::tuple<char, std::array<Choice, 2>, std::complex<double>, std::tuple<>, bool>;
  expect_round_trips<Row>({'a', {1, long_text}, {1, 2}, {}, true},
                          {'b', {std::vector{1}, Choice{}}, {3, 4}, {}, false});
}

TEST(StandardTypes, KernelsFindKeys) {
  std::unordered_map<std::string, int> ages = {{"ada", 36}, {"alan", 41}, {"", 0}};
  auto arena = ferry::pack(ages);
  auto& root = *arena.root();
  root.find("ada")->second += 1;
  EXPECT_EQ(root.find(std::string("alan"))->second, 41);
  EXPECT_EQ(root.find("al"), root.end());
  EXPECT_TRUE(root.contains("") && !root.contains("z"));
  const int* const age = &ages["ada"];
  arena.unpack(ages);
  EXPECT_EQ(*age, 37);

  const auto repeats = ferry::pack(std::multiset<unsigned, std::greater<>>{1, 3, 3});
  EXPECT_EQ(repeats.root()->count(3), 2U);
  EXPECT_EQ(*repeats.root()->lower_bound(-1), 1U);
}

TEST(StandardTypes, UnorderedContainersGiveTheSameBytesForTheSameContent) {
  std::unordered_map<int, std::string> up;
  std::unordered_map<int, std::string> down(1000);
  for (int i = 0; i != 50; ++i) {
    up[i] = std::to_string(i);
    down[49 - i] = std::to_string(49 - i);
  }
  EXPECT_EQ(packed_bytes(up), packed_bytes(down));
}

TEST(StandardTypes, KernelsSwitchOptionalsAndVariants) {
  std::vector<std::optional<std::variant<int, double>>> all = {std::nullopt, 1, 2.0};
  auto arena = ferry::pack(all);
  auto& root = *arena.root();
  EXPECT_EQ(ferry::visit([](auto value) -> double { return value; }, *root[2]), 2);
  root[0].emplace() = 0.5;
  *root[1] = 1.5;
  root[2] = std::nullopt;
  arena.unpack(all);
  EXPECT_TRUE(all == (decltype(all){0.5, 1.5, std::nullopt}));
}

struct Json {
  std::variant<std::monostate, double, std::vector<Json>, std::map<std::string, Json>> value;
};
FERRY_DESCRIBE(Json, value);

TEST(StandardTypes, NestRecursively) {
  const Json json{std::map<std::string, Json>{{"list", {std::vector<Json>{{1.0}, {}}}}}};
  const auto bytes = packed_bytes(json);
  const auto view = ferry::open<Json>(bytes);
  EXPECT_EQ(view.root()->value.get<3>().find("list")->second.value.get<2>()[0].value.get<1>(), 1);
  Json fresh;
  view.unpack(fresh);
  EXPECT_EQ(packed_bytes(fresh), bytes);
}

TEST(StandardTypes, KeepTheirAllocators) {
  using Index = std::pmr::map<std::pmr::string, std::pmr::vector<std::pmr::deque<int>>>;
  Index source;
  source[long_text.c_str()] = {{1}, {2, 3}};
  source["short"] = {{4}};
  const auto arena = ferry::pack(source);

  std::pmr::monotonic_buffer_resource pool;
  Index target(&pool);
  target["other"] = {{9}};
  arena.unpack(target);
  EXPECT_TRUE(target == source);
  for (const auto& [key, rows] : target) {
    EXPECT_EQ(key.get_allocator().resource(), &pool);
    EXPECT_EQ(rows.back().get_allocator().resource(), &pool);
  }
}

}  // namespace
