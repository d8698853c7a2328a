// Where descriptions may stand, and what they may name.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <string>
#include <type_traits>
#include <vector>

namespace macros_test {

struct DescribedGlobally {
  int* value;
};

namespace inner {
struct Own {
  struct Nested {
    int* value;
  };
  Nested nested;
};
FERRY_DESCRIBE(Own, nested);  // Before its member's type.
FERRY_DESCRIBE(Own::Nested, (value, ferry::one));
}  // namespace inner

namespace with_using {
using namespace ferry;
using namespace inner;
struct Short {
  int n;
  int* values;
  Own own;
};
FERRY_DESCRIBE(Short, n, (values, array(min(self.n, 2)).or_null()), own);
}  // namespace with_using

}  // namespace macros_test

FERRY_DESCRIBE(macros_test::DescribedGlobally, (value, ferry::one));

namespace {

using ferry::flat;

TEST(Macros, WorkGloballyAndInNamespaces) {
  int value = 5;
  const auto global = ferry::pack(macros_test::DescribedGlobally{&value});
  EXPECT_EQ(*global.root()->value, 5);
  const auto own = ferry::pack(macros_test::with_using::Short{1, &value, {{&value}}});
  EXPECT_TRUE(own.root()->values == own.root()->own.nested.value);
}

struct Awkward {
  int type, self, size, parent, root, context, record, member, bases, ferry, swap, data;
  int* value;
};
FERRY_DESCRIBE(Awkward, type, self, size, parent, root, context, record, member, bases, ferry, swap,
               data,
               (value, ::ferry::array(self.type + self.self + self.size + self.parent + self.root +
                                      self.context + self.record)));

TEST(Macros, MembersMayHaveAnyName) {
  int values[7] = {0, 0, 0, 0, 0, 0, 9};
  const auto arena = ferry::pack(Awkward{1, 1, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, values});
  const flat<Awkward>& root = *arena.root();
  EXPECT_EQ(root.type + root.self + root.size + root.record + root.bases + root.swap, 12);
  EXPECT_EQ(root.value[6], 9);
}

#define EIGHT(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7
#define THIRTY_TWO(p) EIGHT(p##0), EIGHT(p##1), EIGHT(p##2), EIGHT(p##3)
#define ALL_BUT_ONE                                                                              \
  THIRTY_TWO(a), THIRTY_TWO(b), THIRTY_TWO(c), EIGHT(d), EIGHT(e), EIGHT(f), g0, g1, g2, g3, g4, \
      g5, g6

struct Wide {
  int ALL_BUT_ONE;
  int* last;
};
FERRY_DESCRIBE(Wide, ALL_BUT_ONE, (last, ferry::array(self.g6)));

TEST(Macros, Take128Entries) {
  int values[] = {1, 2};
  Wide wide{};
  wide.g6 = 2;
  wide.last = values;
  auto arena = ferry::pack(wide);
  arena.root()->b37 = arena.root()->last[1];
  arena.unpack(wide);
  EXPECT_EQ(wide.b37, 2);
}

struct Device {
  using Handle = void*;
  Handle THIRTY_TWO(h);
  int id;
};
FERRY_DESCRIBE(Device, id, ((THIRTY_TWO(h)), ferry::opaque));
static_assert(std::is_same_v<flat<Device>, Device>);

TEST(Macros, AGroupSharesOneRule) {
  Device device{};
  device.h37 = &device;
  const auto arena = ferry::pack(device);
  EXPECT_EQ(arena.root()->h37, &device);
}

template <class T, int Size>
struct Fixed {
  T* data;
};
FERRY_DESCRIBE_TEMPLATE((class T, int Size), (Fixed<T, Size>), (data, ferry::array(Size)));

TEST(Macros, TemplatesTakeSeveralParameters) {
  std::string words[] = {"a", "b"};
  Fixed<std::string, 2> inner{words};
  const auto arena = ferry::pack(Fixed<Fixed<std::string, 2>, 1>{&inner});
  EXPECT_TRUE(arena.root()->data->data[1] == "b");
}

struct Team;
struct Player {
  Team* team;
};
struct Team {
  std::vector<Player> players;
  std::vector<Team> juniors;
};
FERRY_DESCRIBE(Player, (team, ferry::one));
FERRY_DESCRIBE(Team, players, juniors);

TEST(Macros, TypesMayBeMutuallyRecursive) {
  Team team;
  team.juniors.resize(1);
  team.juniors[0].players = {{&team}, {team.juniors.data()}};
  const auto arena = ferry::pack(team);
  const flat<Team>& junior = arena.root()->juniors[0];
  EXPECT_TRUE(junior.players[0].team == arena.root());
  EXPECT_TRUE(junior.players[1].team == &junior);
}

struct Handle {
  explicit Handle(int given) : number(given) {}
  int number;
};
struct Nothing {};
struct Place {
  float x, y;
};
struct Motley : Place {
  [[no_unique_address]] Nothing nothing;
  Handle handles[2];
  union {
    float reals[3];
    int whole;
  };
  std::vector<int> values;
};
FERRY_DESCRIBE(Motley, values, x, y, nothing, (handles, ferry::skip), reals, whole);

TEST(Macros, AWholeDescriptionIsAcceptedThoughBracesCannotCountItsMembers) {
  const Motley motley{{1, 2}, {}, {Handle(3), Handle(4)}, {{5, 6, 7}}, {8}};
  const auto arena = ferry::pack(motley);
  EXPECT_EQ(arena.root()->y, 2);
  EXPECT_EQ(arena.root()->values[0], 8);
}

}  // namespace
