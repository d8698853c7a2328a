// Leaves whose elements have padding, bools or members that stay behind.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "tests/support/brief.h"
#include "tests/support/bytes.h"
#include "tests/support/errors.h"

namespace {

using ferry::test::expect_same_plans;

/// Its size divides neither a cache line nor a page.
struct Hit {
  char layer;
  double time;
  bool is_late;

  bool operator==(const Hit&) const = default;
};

/// Its description leaves out a member, which lies where padding could.
class Probe {
 public:
  Probe() = default;

  int sent = 1;
  short hidden = 2;
  int given = 3;
};
FERRY_DESCRIBE(Probe, sent, (given, ferry::in));

struct Event {
  std::vector<Hit> hits;
  std::vector<short> marks;
  std::vector<Probe> probes;
  std::vector<std::pair<char, int>> found;
};
FERRY_DESCRIBE(Event, hits, marks, probes, (found, ferry::capacity(3)));

/// No byte of its padding is zero.
std::vector<Hit> make_hits(std::size_t count) {
  std::vector<Hit> hits(count);
  for (std::size_t i = 0; i != count; ++i) {
    std::memset(&hits[i], 0xdd, sizeof(Hit));
    hits[i].layer = 'a';
    hits[i].time = static_cast<double>(i);
    hits[i].is_late = i % 2 == 0;
  }
  return hits;
}

std::vector<Event> make_events(std::size_t count, std::size_t longest) {
  std::vector<Event> events(count);
  for (std::size_t i = 0; i != count; ++i) {
    events[i].hits = make_hits(i == 9 ? longest : i % 4);
    events[i].marks.resize(i % 3, 7);
    events[i].probes.resize(i % 2);
    events[i].found.resize(i % 5 / 3, {'f', 5});
  }
  return events;
}

TEST(Gaps, AreZeroJustAsWithRecords) {
  for (const unsigned threads : {1, 16}) {
    for (const std::size_t longest : {1, 700, 200'000}) {
      SCOPED_TRACE(testing::Message() << longest << " on " << threads);
      expect_same_plans(make_events(3000, longest), threads);
      std::vector<std::vector<Hit>> rows;
      for (std::size_t i = 0; i != 5000; ++i)
        rows.push_back(make_hits(i == 99 ? longest : 1 + i % 8));
      expect_same_plans(rows, threads);
    }
  }
}

TEST(Gaps, KeepWhatStaysOnTheHostWhileTheRestComesBack) {
  const auto change = [](auto& events) {
    for (auto& event : events) {
      for (auto& hit : event.hits) hit = {'b', hit.time + 1, !hit.is_late};
      for (short& mark : event.marks) ++mark;
      for (auto& probe : event.probes) probe.sent = probe.given = 9;
      event.found.push_back({'g', 6});
    }
  };
  for (const unsigned threads : {1, 16}) {
    std::vector<Event> events = make_events(3000, 200'000);
    std::vector<Event> expected = events;
    auto packed = ferry::pack(events, ferry::options{.threads = threads});
    change(*packed.root());
    change(expected);
    packed.unpack(events);
    for (std::size_t i = 0; i != events.size(); ++i) {
      ASSERT_TRUE(events[i].hits == expected[i].hits) << i;
      ASSERT_EQ(events[i].marks, expected[i].marks);
      ASSERT_EQ(events[i].found, expected[i].found);
      for (const Probe& probe : events[i].probes)
        ASSERT_TRUE(probe.sent == 9 && probe.hidden == 2 && probe.given == 3) << i;
    }
  }
}

TEST(Gaps, ABadBoolAnywhereChangesNothing) {
  const std::vector<Event> before = make_events(3000, 200'000);
  std::vector<Event> events = before;
  for (const auto& [event, hit] : {std::pair{1, 0}, {9, 123'456}, {9, 199'999}, {2999, 2}}) {
    auto packed = ferry::pack(events, ferry::options{.threads = 16});
    (*packed.root())[2].hits[0].time = -1;
    ferry::test::scribble((*packed.root())[event].hits[hit].is_late, '\2');
    const std::string path = "[" + std::to_string(event) + "].hits[" + std::to_string(hit) + "]";
    EXPECT_FERRY_ERROR(packed.unpack(events), path, "bool");
    EXPECT_FERRY_ERROR(ferry::open<std::vector<Event>>(packed.bytes()), path, "bool");
    EXPECT_TRUE(events[2].hits == before[2].hits);
  }
}

TEST(Gaps, OfADamagedArenaAreCheckedAsWithRecords) {
  const auto make = [] {
    std::vector<std::vector<Hit>> rows;
    for (std::size_t i = 0; i != 48; ++i) rows.push_back(make_hits(i % 4 / 3));
    return rows;
  };
  EXPECT_GT(ferry::test::count_refusals_by_open(make), 300);
  EXPECT_GT(ferry::test::count_refusals_by_read_back(make), 300);
}

struct Linked {
  Linked* next;
  std::vector<Hit> hits;
};
FERRY_DESCRIBE(Linked, (next, ferry::one), hits);

TEST(Gaps, ABadBoolIsFoundBesidePointersIntoAPool) {
  std::vector<Linked> all(200, {nullptr, make_hits(2)});
  for (Linked& one : all) one.next = all.data();
  expect_same_plans(all, 1);
  auto packed = ferry::pack(all);
  ferry::test::scribble((*packed.root())[150].hits[1].is_late, '\2');
  EXPECT_FERRY_ERROR(packed.unpack(all), "[150].hits[1]", "bool");
  EXPECT_FERRY_ERROR(ferry::open<std::vector<Linked>>(packed.bytes()), "[150].hits[1]", "bool");
}

/// Its initialisers let a derived class use the padding at its end.
struct Base {
  char kind = 0;
  double weight = 0;
  char rank = 0;
};

struct Derived : Base {
  char own = 'o';
};
static_assert(sizeof(Derived) == sizeof(Base));

struct Handle {
  Base* base;
};
FERRY_DESCRIBE(Handle, (base, ferry::one));

TEST(Gaps, AtTheEndOfABaseAreLeftToTheDerivedClass) {
  for (const std::size_t count : {2, 200}) {
    std::vector<Derived> objects(count);
    std::vector<Handle> handles;
    handles.reserve(count);
    for (Derived& object : objects) handles.push_back({&object});
    auto packed = ferry::pack(handles);
    for (auto& handle : *packed.root()) handle.base->rank = 'r';
    packed.unpack(handles);
    EXPECT_TRUE(std::ranges::all_of(
        objects, [](const Derived& next) { return next.rank == 'r' && next.own == 'o'; }));
  }
}

/// A class that is no aggregate may have members that its description lacks.
class Guarded {
 public:
  Guarded() = default;

  char first = 1;
  char hidden = 2;
  int last = 3;
};
FERRY_DESCRIBE(Guarded, first, last);

struct Holder {
  char tag;
  Guarded inner;
};
FERRY_DESCRIBE(Holder, tag, inner);

TEST(Gaps, InAMemberThatIsNoAggregateAreNotPadding) {
  for (const std::size_t count : {2, 200}) {
    std::vector<std::vector<Holder>> rows(count, std::vector<Holder>(3));
    auto packed = ferry::pack(rows);
    (*packed.root())[1][2].inner.last = 4;
    packed.unpack(rows);
    EXPECT_EQ(rows[1][2].inner.last, 4);
    for (const Holder& next : rows[1]) EXPECT_EQ(next.inner.hidden, 2);
  }
}

struct Ticket {
  explicit Ticket() = default;
  int number;
};

/// It has too many initialisers to count, and one member refuses `{}`. So its description compiles.
struct Seat {
  int views[1025];
  Ticket hidden;
  double price;
};
FERRY_DESCRIBE(Seat, views, price);

TEST(Gaps, OfAnAggregateThatCannotBeCheckedAreNotPadding) {
  std::vector<Seat> seats(3, {{}, Ticket{}, 2});
  for (Seat& seat : seats) seat.hidden.number = 7;
  auto packed = ferry::pack(seats);
  (*packed.root())[1].price = 4;
  packed.unpack(seats);
  EXPECT_EQ(seats[1].price, 4);
  for (const Seat& seat : seats) EXPECT_EQ(seat.hidden.number, 7);
}

}  // namespace
