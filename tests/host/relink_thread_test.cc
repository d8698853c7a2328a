// Read-back of lists and trees whose links have changed. A graph of nodes and records of their
// slots must give the same result, and an optional member makes a type take records.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <stdexcept>
#include <type_traits>
#include <utility>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/errors.h"

namespace {

using ferry::flat;
using ferry::test::packed_bytes;

template <class Extra>
struct Raw {
  int id = 0;
  int value = 0;
  Raw* kids[2] = {};
  Extra extra = {};
};
template <class Extra>
struct Owned {
  int id = 0;
  int value = 0;
  std::unique_ptr<Owned> kids[2];
  Extra extra = {};
};
template <class Link>
struct Forest {
  Link kids[2] = {};
};
FERRY_DESCRIBE_TEMPLATE((class Extra), (Raw<Extra>), id, value, (kids, ferry::one), extra);
FERRY_DESCRIBE_TEMPLATE((class Extra), (Owned<Extra>), id, value, kids, extra);
FERRY_DESCRIBE_TEMPLATE((class Link), (Forest<Link>), (kids, ferry::one));

constexpr unsigned threads = 3;

/// The links of all that a forest leads to, breadth first, and each node once.
template <class Link>
std::vector<Link*> links_of(Link (&top)[2]) {
  std::vector<Link*> links = {&top[0], &top[1]};
  std::map<int, bool> seen;
  for (std::size_t i = 0; i != links.size(); ++i) {
    if (!*links[i] || std::exchange(seen[(*links[i])->id], true)) continue;
    for (Link& next : (*links[i])->kids) links.push_back(&next);
  }
  return links;
}

/// Swaps some links that lie at one depth, so that the forest stays one.
template <class Link>
void shuffle(Link (&top)[2], std::mt19937& random) {
  std::vector<Link*> level = {&top[0], &top[1]};
  for (int depth = 0; depth != 10 && !level.empty(); ++depth) {
    using std::swap;
    swap(*level[random() % level.size()], *level[random() % level.size()]);
    for (Link* const link : std::exchange(level, {})) {
      if (*link) level.insert(level.end(), {&(*link)->kids[0], &(*link)->kids[1]});
    }
  }
}

/// A complete forest, and the address of each node by its id.
template <class Node, class Link>
struct Grove {
  static constexpr bool is_raw = std::is_pointer_v<Link>;

  explicit Grove(int count) {
    for (int id = 0; id != count; ++id) {
      auto node = std::make_unique<Node>();
      node->id = id;
      nodes.push_back(node.get());
      Link& link = id < 2 ? forest.kids[id] : nodes[id / 2 - 1]->kids[id % 2];
      if constexpr (is_raw) {
        link = kept.emplace_back(std::move(node)).get();
      } else {
        link = std::move(node);
      }
    }
  }

  /// Which host node, if any that it started with, each link leads to, and its id and value.
  std::vector<int> outline() {
    std::vector<int> result;
    for (const Link* const link : links_of(forest.kids)) {
      if (!*link) {
        result.push_back(-1);
        continue;
      }
      const Node& node = **link;
      const bool is_original = std::cmp_less(node.id, nodes.size()) && nodes[node.id] == &node;
      result.insert(result.end(), {node.id, node.value, is_original ? 1 : 0});
    }
    for (const auto& node : kept) result.push_back(node->value);
    return result;
  }

  Forest<Link> forest;
  std::vector<Node*> nodes;
  std::vector<std::unique_ptr<Node>> kept;
};

template <class Extra>
using RawGrove = Grove<Raw<Extra>, Raw<Extra>*>;
template <class Extra>
using OwnedGrove = Grove<Owned<Extra>, std::unique_ptr<Owned<Extra>>>;

/// What some rounds of random changes and read-backs leave on the host.
template <class AnyGrove>
std::vector<std::vector<int>> outlines_after_changes(int count, unsigned seed) {
  AnyGrove grove(count);
  std::mt19937 random(seed);
  auto arena = ferry::pack(grove.forest, ferry::options{.threads = threads, .spare = 4096});
  std::vector<std::vector<int>> outlines;
  for (int round = 1; round != 5; ++round) {
    shuffle(arena.root()->kids, random);
    const auto links = links_of(arena.root()->kids);
    for (auto* const link : links) {
      if (*link) (*link)->value = round;
    }
    auto& last = *links.back();
    *links[random() % links.size()] = nullptr;
    if constexpr (AnyGrove::is_raw) {
      if (seed % 2 == 1) last = *links[random() % links.size()];
    } else {
      last = arena.spare().template allocate<std::remove_reference_t<decltype(*last)>>();
      last->id = count + round;
    }
    arena.unpack(grove.forest);
    EXPECT_EQ(links_of(grove.forest.kids).size(), links_of(arena.root()->kids).size());
    outlines.push_back(grove.outline());
  }
  return outlines;
}

template <template <class> class AnyGrove>
void expect_graphs_match_records() {
  for (unsigned seed = 0; seed != 42; ++seed) {
    const int count = seed < 40 ? 1 + 3 * static_cast<int>(seed) : 12'000;
    EXPECT_TRUE(outlines_after_changes<AnyGrove<int>>(count, seed) ==
                outlines_after_changes<AnyGrove<std::optional<int>>>(count, seed))
        << "with seed " << seed;
  }
}

TEST(Relink, RawNodesComeBackAsTheirRecordsDo) { expect_graphs_match_records<RawGrove>(); }
TEST(Relink, OwnedNodesComeBackAsTheirRecordsDo) { expect_graphs_match_records<OwnedGrove>(); }

TEST(Relink, WritesOnlyWhereTheHostNowLeads) {
  RawGrove<int> grove(30);
  auto arena = ferry::pack(grove.forest);
  Raw<int> stand_in = *grove.nodes[2];
  grove.nodes[0]->kids[0] = &stand_in;
  auto& kids = arena.root()->kids[0]->kids;
  kids[0]->value = 7;
  swap(kids[0], kids[1]);
  arena.unpack(grove.forest);
  EXPECT_EQ(grove.nodes[0]->kids[1], &stand_in);
  EXPECT_EQ(stand_in.value, 7);
  EXPECT_EQ(grove.nodes[2]->value, 0);
}

TEST(Relink, AFaultAfterAGraphNamesItsMember) {
  RawGrove<int> grove(30);
  auto arena = ferry::pack(grove.forest, ferry::options{.spare = 64});
  auto& kids = arena.root()->kids[0]->kids;
  swap(kids[0], kids[1]);
  arena.unpack(grove.forest);
  const auto before = grove.outline();
  flat<Raw<int>>* const second = kids[1];
  kids[0]->value = 7;
  kids[1] = arena.spare().allocate<flat<Raw<int>>>();
  EXPECT_FERRY_ERROR(arena.unpack(grove.forest), ".kids[0].kids[1]", "no memory");
  EXPECT_EQ(grove.outline(), before);
  kids[1] = second;
  arena.unpack(grove.forest);
  EXPECT_EQ(grove.nodes[3]->value, 7);
}

struct Marked {
  Raw<int>* top;
  int* mark;
};
FERRY_DESCRIBE(Marked, ((top, mark), ferry::one));

TEST(Relink, RecordsTakeOverFromAGraph) {
  RawGrove<int> grove(30);
  Marked marked{grove.nodes[0], nullptr};
  auto arena = ferry::pack(marked);
  auto& kids = arena.root()->top->kids;
  swap(kids[0], kids[1]);
  arena.unpack(marked);
  arena.root()->mark = &kids[0]->kids[1]->value;
  arena.unpack(marked);
  EXPECT_EQ(marked.mark, &grove.nodes[9]->value);
}

TEST(Relink, TwoOwnersOfOneNodeAreRefused) {
  OwnedGrove<int> grove(30);
  const auto before = grove.outline();
  auto arena = ferry::pack(grove.forest);
  arena.root()->kids[0]->kids[0] = arena.root()->kids[1]->kids[0];
  EXPECT_FERRY_ERROR(arena.unpack(grove.forest), "only one may own it");
  EXPECT_EQ(grove.outline(), before);
}

TEST(Relink, OpenedNodesFillAForestOfAnyShape) {
  const OwnedGrove<int> source(10'000);
  const auto bytes = packed_bytes(source.forest);
  for (const int count : {0, 5, 20'000}) {
    OwnedGrove<int> grove(count);
    ferry::open<decltype(grove.forest)>(bytes, {.threads = threads}).unpack(grove.forest);
    EXPECT_TRUE(packed_bytes(grove.forest) == bytes);
    if (count != 0) {
      EXPECT_EQ(grove.forest.kids[0]->kids[1].get(), grove.nodes[3]);
    }
  }
}

/// A default one starts with a tail, and there may be only so many.
struct Counted {
  static inline int alive = 0;
  static inline int most = 100;

  explicit Counted(int number) : fixed(number) {
    if (alive == most) throw std::length_error("too many");
    ++alive;
  }
  Counted() : Counted(0) { next = std::make_unique<Counted>(-1); }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --alive; }

  int fixed;
  std::unique_ptr<Counted> next;
};
FERRY_DESCRIBE(Counted, (fixed, ferry::in), next);

TEST(Relink, NodesAreMadeAndDeletedOnce) {
  Counted head(1);
  head.next = std::make_unique<Counted>(2);
  head.next->next = std::make_unique<Counted>(3);
  const Counted* const third = head.next->next.get();
  auto arena = ferry::pack(head, ferry::options{.spare = 64});
  flat<Counted>& root = *arena.root();
  root.next = root.next->next;
  root.next->fixed = 30;
  root.next->next = arena.spare().allocate<flat<Counted>>();
  root.next->next->fixed = 4;
  root.next->next->next = arena.spare().allocate<flat<Counted>>();

  Counted::most = 5;
  EXPECT_THROW(arena.unpack(head), std::length_error);
  EXPECT_EQ(Counted::alive, 3);
  EXPECT_EQ(head.next->fixed, 2);

  Counted::most = 100;
  arena.unpack(head);
  EXPECT_EQ(Counted::alive, 4);
  EXPECT_EQ(head.next.get(), third);
  EXPECT_EQ(third->fixed, 3);
  EXPECT_EQ(third->next->fixed, 4);
}

}  // namespace
