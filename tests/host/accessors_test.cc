// What links, flat containers and flat structs can do.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <complex>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace {

using ferry::flat;

struct Node {
  int value;
  Node* next;
};
struct List {
  Node* head;
  const Node* marked;
};
FERRY_DESCRIBE(Node, value, (next, ferry::one));
FERRY_DESCRIBE(List, (head, ferry::one), (marked, ferry::one));

static_assert(sizeof(ferry::link<int>) == 8);
static_assert(!std::is_copy_constructible_v<ferry::link<int>>);
static_assert(!std::is_move_constructible_v<flat<Node>>);
static_assert(!std::is_copy_constructible_v<flat<std::vector<int>>>);
static_assert(std::is_copy_assignable_v<flat<Node>>);

class Links : public testing::Test {
 protected:
  Node third{3, nullptr};
  Node second{2, &third};
  Node first{1, &second};
  List list{&first, &second};
  ferry::arena<List> arena = ferry::pack(list);
  flat<List>& root = *arena.root();
};

TEST_F(Links, WalkLikePointers) {
  int digits = 0;
  for (auto* at = root.head.get(); at != nullptr; at = at->next) digits = 10 * digits + at->value;
  EXPECT_EQ(digits, 123);
  EXPECT_EQ((*root.head).value, 1);
  EXPECT_EQ(root.head[0].value, 1);
}

TEST_F(Links, CompareWithLinksPointersAndNull) {
  const flat<Node>* const plain = root.head->next;
  EXPECT_TRUE(root.marked == root.head->next);
  EXPECT_TRUE(root.marked == plain && plain == root.marked);
  EXPECT_TRUE(root.marked != root.head);
  EXPECT_TRUE(root.head && root.head != nullptr);
  EXPECT_TRUE(!plain->next->next && nullptr == plain->next->next);
}

TEST_F(Links, AssignmentReencodes) {
  flat<Node>* const last = root.head->next->next;
  root.marked = root.head;
  EXPECT_EQ(root.marked->value, 1);
  *last = *root.head;
  EXPECT_EQ(last->next->value, 2);
  last->next = last;
  EXPECT_EQ(last->next.get(), last);
  root.head = nullptr;
  EXPECT_EQ(root.head.get(), nullptr);
}

TEST_F(Links, UnqualifiedSwapWorks) {
  flat<Node>& a = *root.head;
  flat<Node>& b = *a.next;
  swap(a, b);
  EXPECT_EQ(a.next->value, 3);
  EXPECT_EQ(b.next.get(), &b);
  using std::swap;
  swap(a.next, b.next);
  EXPECT_EQ(b.next->value, 3);
}

using LinksDeathTest = Links;
TEST_F(LinksDeathTest, UsingNullFaultsAndCorruptsNothing) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  root.head = nullptr;
  EXPECT_DEATH(static_cast<volatile int&>(root.head->value) = 1, "");
}

TEST(Accessors, LinksMoveAlongTheirArray) {
  int values[4] = {};
  ferry::link<int> cursor;
  cursor = values;
  *cursor++ = 1;
  *++cursor = 3;
  cursor -= 2;
  cursor += 3;
  EXPECT_EQ(cursor--, values + 3);
  EXPECT_EQ(--cursor - values, 1);
  EXPECT_EQ(values[0] * 10 + values[2], 13);
}

TEST(Accessors, VectorsHandOutRealReferences) {
  std::pair<std::vector<int>, std::vector<bool>> both{{3, 1, 2}, {true, false}};
  auto arena = ferry::pack(both);
  auto& [numbers, flags] = *arena.root();
  std::sort(numbers.begin(), numbers.end());
  bool& flag = flags[1];
  flag = true;
  EXPECT_EQ(numbers.data() + 2, &numbers.back());
  arena.unpack(both);
  EXPECT_EQ(both.first, (std::vector{1, 2, 3}));
  EXPECT_EQ(both.second, (std::vector{true, true}));
}

TEST(Accessors, StringsCompareAsOnTheHost) {
  const std::vector<std::string> words = {"", "a", "ab", "b", "\xff", std::string("a\0b", 3)};
  const auto arena = ferry::pack(words);
  const auto& all = *arena.root();
  for (std::size_t i = 0; i != words.size(); ++i) {
    EXPECT_STREQ(all[i].c_str(), words[i].c_str());
    for (std::size_t j = 0; j != words.size(); ++j) {
      EXPECT_EQ(all[i] == all[j], i == j);
      EXPECT_EQ(all[i] != words[j], i != j);
      EXPECT_EQ(all[i] < all[j], words[i] < words[j]);
      EXPECT_EQ(all[i] >= all[j], words[i] >= words[j]);
      EXPECT_EQ(all[i] <= words[j], words[i] <= words[j]);
      EXPECT_EQ(words[i] > all[j], words[i] > words[j]);
    }
  }
  EXPECT_TRUE(all[2] == "ab" && "ab" == all[2] && all[2] < "b" && all[2] > "a" && "b" >= all[2]);
  EXPECT_EQ(all[2].front() + 1, all[2].back());
}

TEST(Accessors, EveryFlatTypeSwaps) {
  using Row =
      std::tuple<std::string, std::optional<std::vector<int>>, std::variant<int, std::string>,
                 std::array<std::string, 1>, std::map<int, int>, std::complex<float>>;
  const Row a{"a", std::vector{1}, 1, {"x"}, {{1, 2}}, {1, 2}};
  const Row b{"b", std::nullopt, "two", {"y"}, {}, {3, 4}};
  std::vector<Row> rows = {a, b};
  auto arena = ferry::pack(rows);
  swap((*arena.root())[0], (*arena.root())[1]);
  arena.unpack(rows);
  EXPECT_TRUE(rows[0] == b && rows[1] == a);
}

}  // namespace
