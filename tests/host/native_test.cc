// Native arenas, written for an address in host memory so that the test can use them as a kernel
// would.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "tests/support/bytes.h"
#include "tests/support/errors.h"

namespace {

namespace detail = ferry::detail;

struct Node {
  int size;
  float* position;
  Node* next;
  const char* name;
  void* host_only;

  float last() const { return position[size - 1]; }
};
FERRY_DESCRIBE(Node, size, (position, ferry::array(self.size)), (next, ferry::one),
               (name, ferry::c_string), (host_only, ferry::skip));

template <class T>
class native_copy {
 public:
  explicit native_copy(const T& object)
      : root_(detail::root_of<ferry::none>(object)),
        plan_({&root_, 1}, {.context = {}, .native = true}),
        bytes_(plan_.regions().size) {
    plan_.write(bytes_.data(), address());
  }

  T* get() { return reinterpret_cast<T*>(bytes_.data() + plan_.root_offset()); }
  bool holds(const void* pointer) const { return ferry::test::lies_in(pointer, bytes_); }

  /// From a copy, as a download would.
  void read_back(T& object) const {
    const detail::root into = detail::root_of<ferry::none>(object);
    detail::read_back(plan_, std::vector(bytes_), {&into, 1}, address());
  }

 private:
  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(bytes_.data()); }

  detail::root root_;
  detail::plan plan_;
  std::vector<std::byte> bytes_;
};

struct Link {
  int key;
  Link* next;
};
FERRY_DESCRIBE(Link, key, (next, ferry::one));

TEST(NativeNodes, ComeBackRelinkedOrNotAtAll) {
  std::vector<std::unique_ptr<Link>> links(100);
  Link head{-1, nullptr};
  for (int i = 99; i >= 0; --i) {
    links[i] = std::make_unique<Link>(Link{i, head.next});
    head.next = links[i].get();
  }
  native_copy<Link> copy(head);
  Link* reversed = nullptr;
  for (Link* at = copy.get()->next; at != nullptr;) {
    Link* const rest = std::exchange(at->next, reversed);
    reversed = std::exchange(at, rest);
  }
  copy.get()->next = reversed;
  copy.read_back(head);
  EXPECT_EQ(head.next, links[99].get());
  EXPECT_EQ(links[50]->next, links[49].get());

  reversed->next->next = &head;
  EXPECT_FERRY_ERROR(copy.read_back(head), "Link.next.next.next", "out of the arena");
  EXPECT_EQ(links[98]->next, links[97].get());
}

class Native : public testing::Test {
 protected:
  Native() { second.next = &first; }

  std::vector<float> short_position = {1};
  std::vector<float> long_position = {2, 3, 4};
  Node second{3, long_position.data(), nullptr, nullptr, this};
  Node first{1, short_position.data(), &second, "first", this};
};

TEST_F(Native, HoldsRealObjectsAndNoHostAddress) {
  native_copy copy(first);
  const Node& root = *copy.get();
  EXPECT_EQ(root.next->last(), 4);
  EXPECT_EQ(root.next->next, &root);
  EXPECT_STREQ(root.name, "first");
  EXPECT_TRUE(copy.holds(root.position) && copy.holds(root.next) && copy.holds(root.name));
  EXPECT_TRUE(root.host_only == nullptr && root.next->name == nullptr);
}

TEST_F(Native, ArraysAreAlignedForVectorLoads) {
  native_copy copy(first);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(copy.get()->position) % 16, 0U);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(copy.get()->next->position) % 16, 0U);
}

TEST_F(Native, ValuesAndPointersComeBack) {
  native_copy copy(first);
  Node& root = *copy.get();
  root.next->position[2] = 40;
  copy.read_back(first);
  EXPECT_EQ(long_position[2], 40);
  EXPECT_EQ(first.host_only, this);

  root.position = root.next->position + 1;
  root.next->next = root.next;
  copy.read_back(first);
  EXPECT_EQ(first.position, &long_position[1]);
  EXPECT_EQ(second.next, &second);
}

TEST_F(Native, PointerOutOfTheArenaIsRefused) {
  native_copy copy(first);
  copy.get()->next = &first;
  EXPECT_FERRY_ERROR(copy.read_back(first), "Node.next", "out of the arena");
  EXPECT_EQ(first.next, &second);
}

struct Owning {
  std::vector<int> values;
};
FERRY_DESCRIBE(Owning, values);

TEST_F(Native, ContainersAreRefused) {
  EXPECT_FERRY_ERROR(native_copy<Owning>(Owning{}), "Owning.values", "ferry::upload");
}

}  // namespace
