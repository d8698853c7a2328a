// Pointers that lead into arrays of structs, which hold pointers themselves.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/errors.h"
#include "tests/support/half_edges.h"

namespace ferry::test {
namespace {

template <class T>
const detail::table& records_of(const arena<T>& packed) {
  return packed.image().plan()->brief_records();
}

void expect_same_links(const Surface& host, const flat<Surface>& arena) {
  const auto edge = [&](const HalfEdge* at) {
    return at == nullptr ? nullptr : &arena.edges[at - host.edges.data()];
  };
  for (std::size_t i = 0; i != host.edges.size(); ++i) {
    const HalfEdge& next = host.edges[i];
    ASSERT_EQ(arena.edges[i].from.get(), &arena.corners[next.from - host.corners.data()]);
    ASSERT_EQ(arena.edges[i].next.get(), edge(next.next));
    ASSERT_EQ(arena.edges[i].twin.get(), edge(next.twin));
    ASSERT_EQ(arena.corners[i].edge.get(), edge(host.corners[i].edge));
  }
  EXPECT_EQ(arena.selected.get(), edge(host.selected));
}

TEST(PooledStructs, KeepTheirLinksAndNeedNoSearchForOverlaps) {
  for (const unsigned threads : {1, 16}) {
    for (const std::size_t edges : {5, 30, 6000}) {
      const Surface surface = make_surface(edges);
      expect_same_plans(surface, threads, false, edges != 5);
      const auto arena = pack(surface, options{.threads = threads});
      expect_same_links(surface, *open<Surface>(arena.bytes(), {.threads = threads}).root());
      EXPECT_FALSE(records_of(arena).is_shared);
      EXPECT_TRUE(copy_of(arena) == packed_bytes(make_surface(edges), 2));
    }
  }
}

TEST(PooledStructs, BringBackValuesAndThenLinks) {
  for (const unsigned threads : {1, 16}) {
    Surface surface = make_surface(6000);
    auto arena = pack(surface, options{.threads = threads});
    auto& flat = *arena.root();
    flat.selected->next->from->is_sharp = true;
    flat.selected->weight = -1;
    arena.unpack(surface);
    EXPECT_TRUE(surface.edges[4].from->is_sharp);
    EXPECT_EQ(surface.edges[3].weight, -1);

    for (std::size_t i = 0; i != 6000; ++i) flat.edges[i].twin = &flat.edges[5999 - i];
    flat.selected = nullptr;
    arena.unpack(surface);
    expect_same_links(surface, flat);
  }
}

TEST(PooledStructs, MayAlsoPointOutside) {
  Surface surface = make_surface(6000);
  HalfEdge loose{&surface.corners[7], &surface.edges[8], nullptr, -5};
  surface.edges[5990].twin = &loose;
  expect_same_plans(surface, 16);
  auto arena = pack(surface);
  auto& flat = *arena.root();
  EXPECT_EQ(flat.edges[5990].twin->next.get(), &flat.edges[8]);
  flat.edges[5990].twin->twin = &flat.edges[1];
  arena.unpack(surface);
  EXPECT_EQ(loose.twin, &surface.edges[1]);
}

TEST(PooledStructs, AreRefusedBetweenElements) {
  Surface surface = make_surface(100);
  surface.edges[50].twin = reinterpret_cast<HalfEdge*>(&surface.edges[0].next);
  surface.edges[0] = surface.edges[1] = {};
  EXPECT_FERRY_ERROR(pack(surface), ".edges[50].twin", "overlaps");
}

TEST(PooledStructs, DamageIsFoundAsItIsWithoutPools) {
  const auto make = [] { return make_surface(24); };
  EXPECT_GT(count_refusals_by_open(make), 500);
  EXPECT_GT(count_refusals_by_read_back(make), 500);
}

struct Vertex {
  int value;
  std::vector<Vertex*> out;
};
FERRY_DESCRIBE(Vertex, value, (out, one));

TEST(PooledStructs, AreFoundInEachGraphOfMany) {
  std::vector<std::vector<Vertex>> graphs(3000, std::vector<Vertex>(3));
  for (auto& graph : graphs) graph[0].out = {&graph[2], &graph[1], graph.data()};
  const auto arena = pack(graphs, options{.threads = 16});
  for (const auto& graph : *arena.root()) ASSERT_EQ(graph[0].out[0].get(), &graph[2]);
  EXPECT_FALSE(records_of(arena).is_shared);
  EXPECT_TRUE(copy_of(arena) == packed_bytes(graphs, 1));
}

struct Later {
  std::span<std::byte> bytes;
};
struct Covered {
  std::vector<Corner> corners;
  std::vector<HalfEdge> edges;
  std::unique_ptr<Later> later;
};
FERRY_DESCRIBE(Later, bytes);
FERRY_DESCRIBE(Covered, corners, edges, later);

TEST(PooledStructs, AreRefusedUnderALaterArrayOfBytes) {
  Surface surface = make_surface(100);
  Covered covered{std::move(surface.corners), std::move(surface.edges), std::make_unique<Later>()};
  covered.later->bytes = std::as_writable_bytes(std::span(covered.edges));
  EXPECT_FERRY_ERROR(pack(covered), "overlaps");
}

struct Marked {
  std::vector<Vertex> vertices;
  Vertex* chosen;
};
FERRY_DESCRIBE(Marked, (vertices, in), (chosen, one));

TEST(PooledStructs, AWritablePointerBringsBackAnInputArray) {
  Marked marked{std::vector<Vertex>(4), nullptr};
  marked.chosen = &marked.vertices[2];
  auto arena = pack(marked);
  arena.root()->chosen->value = 9;
  arena.unpack(marked);
  EXPECT_EQ(marked.vertices[2].value, 9);
}

struct Row {
  std::vector<int> items;
};
FERRY_DESCRIBE(Row, items);

struct Selection {
  std::vector<Row> rows;
  std::vector<Row*> chosen;
};
FERRY_DESCRIBE(Selection, rows, (chosen, one));

TEST(PooledStructs, ShareAnArrayOfPointersWithLooseOnes) {
  Row loose{{-1}};
  for (const std::size_t place : {0, 70, 100}) {
    Selection selection{std::vector<Row>(100, {{1, 2}}), {}};
    for (Row& row : selection.rows) selection.chosen.push_back(&row);
    if (place != 100) selection.chosen[place] = &loose;
    expect_same_plans(selection, 1, false, place == 100);
    const auto arena = pack(selection);
    EXPECT_EQ(arena.root()->chosen[99].get(), &arena.root()->rows[99]);
    EXPECT_EQ(arena.root()->chosen[place % 100]->items[0], place == 100 ? 1 : -1);
  }
}

struct Colour {
  float red;
};

struct Painted {
  std::shared_ptr<Colour> colour;
  Colour* same;
};
FERRY_DESCRIBE(Painted, colour, (same, one));

TEST(SharedPlainObjects, AreSentOnceAndKeepTheirOwners) {
  const std::vector colours{std::make_shared<Colour>(1), std::make_shared<Colour>(2)};
  std::vector<Painted> things(5000);
  for (std::size_t i = 0; i != 5000; ++i) things[i] = {colours[i % 2], colours[1 - i % 2].get()};
  auto arena = pack(things, options{.threads = 16});
  EXPECT_EQ(arena.stats().blocks, 4);
  EXPECT_TRUE(copy_of(arena) == packed_bytes(things, 1));
  auto& flat = *arena.root();
  flat[4999].same->red = 7;
  flat[0].colour = flat[0].same;
  arena.unpack(things);
  EXPECT_EQ(colours[0]->red, 7);
  EXPECT_EQ(things[0].colour, colours[1]);
  EXPECT_EQ(colours[1].use_count(), 2502);
}

}  // namespace
}  // namespace ferry::test
