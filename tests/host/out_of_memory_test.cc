// Fails each host allocation in turn.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/random_graph.h"

namespace {

std::atomic<long> until_failure = -1;
std::atomic<long> live = 0;

}  // namespace

void* operator new(std::size_t size) {
  const bool fails = until_failure >= 0 && until_failure.fetch_sub(1) == 0;
  void* const memory = fails ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  ++live;
  return memory;
}

void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  ++live;
  return std::malloc(size);
}

// Not inlined, or GCC would take `free` of what `new` gave for a mistake.
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  if (memory != nullptr) --live;
  std::free(memory);
}

[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept {
  operator delete(memory);
}

namespace ferry::test {
namespace {

/// Runs `work` until no allocation of it is left to fail, and calls `check` after each failure.
void fail_each_allocation(const auto& work, const auto& check) {
  for (long allowed = 0;; ++allowed) {
    const long live_before = live;
    try {
      until_failure = allowed;
      work();
      EXPECT_GE(until_failure.exchange(-1), 0) << "a failure was swallowed";
      EXPECT_GT(allowed, 0);
      return;
    } catch (const error& fault) {
      EXPECT_TRUE(std::string_view(fault.what()).contains("out of host memory"));
    }
    ASSERT_EQ(live, live_before) << "at allocation " << allowed;
    check();
  }
}

template <class Extra>
class OutOfMemory : public testing::Test {
 protected:
  void expect_unchanged() const { EXPECT_TRUE(packed_bytes(graph) == before); }

  Graph<Extra> graph = random_graph<Extra>(5, 12);
  std::vector<std::byte> before = packed_bytes(graph);
};

using Extras = testing::Types<Contiguous, NodeBased>;
TYPED_TEST_SUITE(OutOfMemory, Extras);

TYPED_TEST(OutOfMemory, InPackAndOpen) {
  fail_each_allocation([&] { pack(this->graph); }, [&] { this->expect_unchanged(); });
  fail_each_allocation([&] { open<Graph<TypeParam>>(this->before); }, [] {});
}

TYPED_TEST(OutOfMemory, InReadBack) {
  auto expected = random_graph<TypeParam>(5, 12);
  auto arena = pack(this->graph);
  for (const bool relink : {false, true}) {
    change(*arena.root(), 1, relink);
    change(expected, 1, relink);
    fail_each_allocation([&] { arena.unpack(this->graph); }, [&] { this->expect_unchanged(); });
    this->before = packed_bytes(expected);
    this->expect_unchanged();
  }
}

TEST(OutOfMemoryInFreshObjects, LeavesThemEmpty) {
  using Owners = std::vector<std::pair<std::unique_ptr<NodeBased>, std::shared_ptr<Leaf>>>;
  Owners owners(3);
  for (auto& [unique, shared] : owners) {
    unique = std::make_unique<NodeBased>(NodeBased{{{std::string(40, 'a'), 1}, {"b", 2}}, {3}});
    shared = std::make_shared<Leaf>(Leaf{{1, 2}});
  }
  const auto bytes = packed_bytes(owners);
  const auto view = open<Owners>(bytes);
  Owners fresh;
  fail_each_allocation([&] { view.unpack(fresh); }, [&] { EXPECT_TRUE(fresh.empty()); });
  EXPECT_TRUE(packed_bytes(fresh) == bytes);
}

struct Growing {
  std::vector<int> items;

  bool operator==(const Growing&) const = default;
};
FERRY_DESCRIBE(Growing, (items, capacity(400)));

TEST(OutOfMemoryInLeaves, PutsBackThoseThatHadGrown) {
  const std::vector<Growing> before(60, {{1}});
  std::vector<Growing> rows = before;
  const int* const first = rows[0].items.data();
  auto arena = pack(rows);
  for (int count = 0; auto& row : *arena.root()) {
    for (int i = 0; i != 6 * count + 1; ++i) row.items.push_back(i);
    ++count;
  }
  fail_each_allocation([&] { arena.unpack(rows); },
                       [&] { EXPECT_TRUE(rows == before && rows[0].items.data() == first); });
  EXPECT_EQ(rows[59].items.back(), 354);
}

struct Row {
  int* cells;
};
FERRY_DESCRIBE(Row, (cells, array(context)));

TEST(OutOfMemoryInFirstUse, OfATypeAndItsContext) {
  int cell = 7;
  for (long allowed = 0;; ++allowed) {
    try {
      until_failure = allowed;
      const auto arena = pack(Row{&cell}, options{.context = 1});
      until_failure = -1;
      EXPECT_EQ(*arena.root()->cells, 7);
      return;
    } catch (const error& fault) {
      EXPECT_TRUE(std::string_view(fault.what()).contains("out of host memory"));
    }
  }
}

}  // namespace
}  // namespace ferry::test
