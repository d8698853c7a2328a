// Vectors with ferry::compact.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <list>
#include <numeric>
#include <string>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/errors.h"

namespace {

using ints = std::vector<int>;

struct Graph {
  std::vector<ints> neighbours;
  std::list<std::string> names;
  ints degrees;
  bool operator==(const Graph&) const = default;
};
FERRY_DESCRIBE(Graph, (neighbours, ferry::each(ferry::compact)), (names, ferry::compact),
               (degrees, ferry::compact.out()));

static_assert(sizeof(ferry::flat<Graph>) == 32);

Graph make_graph(int count) {
  Graph graph{std::vector<ints>(count), {"first", ""}, ints(count)};
  for (int i = 0; i != count; ++i) {
    graph.neighbours[i].resize(i == 70 ? 50'000 : i % 5);
    std::iota(graph.neighbours[i].begin(), graph.neighbours[i].end(), i);
  }
  return graph;
}

TEST(Compact, VectorsGoAndComeBack) {
  for (const int count : {0, 9, 5000}) {
    Graph graph = make_graph(count);
    Graph expected = graph;
    ferry::test::expect_same_plans(graph, 4, false, count == 5000);
    auto arena = ferry::pack(graph);
    auto& flat = *arena.root();
    EXPECT_TRUE(std::ranges::equal(flat.neighbours, graph.neighbours, std::ranges::equal));
    EXPECT_EQ(flat.names.front(), "first");
    for (int i = 0; i != count; ++i) {
      flat.degrees[i] = expected.degrees[i] = static_cast<int>(flat.neighbours[i].size());
      if (!flat.neighbours[i].empty())
        flat.neighbours[i].back() = expected.neighbours[i].back() = -i;
    }
    arena.unpack(graph);
    EXPECT_TRUE(graph == expected);
    Graph fresh;
    ferry::open<Graph>(arena.bytes()).unpack(fresh);
    EXPECT_TRUE(fresh == expected);
  }
}

TEST(Compact, VectorsCanBeSwappedShortenedAndReplaced) {
  for (const int count : {9, 5000}) {
    Graph graph = make_graph(count);
    auto arena = ferry::pack(graph, {.spare = 100});
    auto& rows = arena.root()->neighbours;
    swap(rows[0], rows[3]);
    swap(rows[1], rows[2]);
    rows[4].assign(rows[4].data(), 1);
    ASSERT_TRUE(arena.spare().assign(rows[5], 2));
    rows[5][1] = 8;
    arena.unpack(graph);
    graph.neighbours.resize(6);
    EXPECT_EQ(graph.neighbours, (std::vector<ints>{{3, 4, 5}, {2, 3}, {1}, {}, {4}, {0, 8}}));
  }
}

struct Bytes {
  std::vector<std::vector<char>> rows;
};
FERRY_DESCRIBE(Bytes, (rows, ferry::each(ferry::compact)));

TEST(Compact, TooManyElementsAreRefused) {
  constexpr std::size_t most = (1 << 24) - 2;
  for (const std::size_t count : {2, 100}) {
    Bytes bytes{std::vector<std::vector<char>>(count)};
    bytes.rows[1].resize(most);
    auto arena = ferry::pack(bytes, {.spare = 2 * most});
    EXPECT_EQ(arena.root()->rows[1].size(), most);
    ASSERT_TRUE(arena.spare().assign(arena.root()->rows[0], most + 5));
    EXPECT_FERRY_ERROR(arena.unpack(bytes), "Bytes.rows[0]", "at most 16777214");
    bytes.rows[1].push_back(0);
    EXPECT_FERRY_ERROR(ferry::pack(bytes), "Bytes.rows[1]", "remove ferry::compact");
  }
}

struct Growing {
  ints items;
};
FERRY_DESCRIBE(Growing, (items, ferry::compact.capacity(4)));

TEST(Compact, VectorsCannotHaveACapacity) {
  EXPECT_FERRY_ERROR(ferry::pack(std::vector<Growing>(100)), "[0].items", "not compact ones");
}

TEST(Compact, DamageIsRefusedOrHarmless) {
  const auto make = [] { return make_graph(50); };
  EXPECT_GT(ferry::test::count_refusals_by_open(make), 200);
  EXPECT_GT(ferry::test::count_refusals_by_read_back(make), 200);
}

}  // namespace
