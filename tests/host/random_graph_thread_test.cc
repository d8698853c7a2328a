// Properties of seeded random graphs, small ones and ones large enough to be split among threads.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <thread>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/errors.h"
#include "tests/support/random_graph.h"

namespace ferry::test {
namespace {

constexpr std::size_t large = 5000;

template <class Extra>
class RandomGraph : public testing::Test {
 protected:
  /// Graphs that pack to equal bytes have equal values and equal sharing.
  static void expect_same_change(unsigned seed, std::size_t size, unsigned threads) {
    SCOPED_TRACE(seed);
    Graph<Extra> graph = random_graph<Extra>(seed, size);
    Graph<Extra> expected = random_graph<Extra>(seed, size);
    auto arena = pack(graph, options{.threads = threads});
    for (const bool relink : {false, true, false, true}) {
      change(*arena.root(), ++seed, relink);
      change(expected, seed, relink);
      arena.unpack(graph);
      ASSERT_TRUE(packed_bytes(graph, 1) == packed_bytes(expected, 1));
      ASSERT_EQ(graph.storage, expected.storage);
      for (std::size_t i = 0; i != size; ++i) {
        ASSERT_EQ(graph.vertices[i].shared.use_count(), expected.vertices[i].shared.use_count());
      }
    }
    EXPECT_NO_THROW(open<Graph<Extra>>(arena.bytes(), {.threads = threads}));
  }
};

using Extras = testing::Types<Contiguous, NodeBased>;
TYPED_TEST_SUITE(RandomGraph, Extras);

TYPED_TEST(RandomGraph, ChangeThroughAccessorsEqualsChangeOnTheHost) {
  for (unsigned seed = 0; seed != 100; ++seed) this->expect_same_change(seed, 1 + seed % 25, 1);
}

TYPED_TEST(RandomGraph, ChangeComesBackOnManyThreads) { this->expect_same_change(1, large, 4); }

TYPED_TEST(RandomGraph, BytesDoNotDependOnThreadsOrAddresses) {
  const auto first = random_graph<TypeParam>(2, large);
  const auto second = random_graph<TypeParam>(2, large);
  const auto expected = packed_bytes(first, 1);
  EXPECT_TRUE(packed_bytes(first, 2) == expected);
  EXPECT_TRUE(packed_bytes(second, 16) == expected);
}

TYPED_TEST(RandomGraph, ErrorInAWorkerReachesTheCaller) {
  auto graph = random_graph<TypeParam>(3, large);
  auto arena = pack(graph, options{.threads = 4});
  arena.root()->vertices[4000].length = graph.vertices[4000].length = -1;
  graph.vertices[4900].length = -2;
  EXPECT_FERRY_ERROR(pack(graph, options{.threads = 4}), ".vertices[4000].raw: a count of -1");
  EXPECT_FERRY_ERROR(arena.unpack(graph), ".vertices[4000].raw: a count of -1");
}

TYPED_TEST(RandomGraph, SeparateArenasAreSafeOnSeparateThreads) {
  std::vector<std::jthread> workers(4);
  for (unsigned seed = 0; std::jthread& worker : workers) {
    worker = std::jthread(this->expect_same_change, ++seed, 50, 1);
  }
}

}  // namespace
}  // namespace ferry::test
