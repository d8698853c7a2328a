// Classes, bases, plain types from other libraries, and a user's own container.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tests/support/errors.h"

namespace {

using ferry::flat;

class Account {
 public:
  explicit Account(std::string owner) : owner_(std::move(owner)) {}
  int balance() const { return balance_; }

 private:
  FERRY_FRIEND(Account);
  std::string owner_;
  int balance_ = 0;
};
FERRY_DESCRIBE(Account, owner_, balance_);  // NOLINT(readability-identifier-naming)

template <class T>
class View {
 public:
  View(T* data, int size) : data_(data), size_(size) {}

 private:
  T* data_;
  int size_;
  // NOLINTNEXTLINE(readability-identifier-naming)
  FERRY_FRIEND(View, (data_, ferry::array(self.size_)), size_);
};

TEST(Classes, PrivateMembersTakeOneFriendLine) {
  Account account("ada");
  View<Account> view(&account, 1);
  auto arena = ferry::pack(view);
  EXPECT_TRUE(arena.root()->data_->owner_ == "ada");
  arena.root()->data_->balance_ = 5;
  arena.unpack(view);
  EXPECT_EQ(account.balance(), 5);
}

struct Named {
  std::string name;
  char initial = 0;
};
struct Sized {
  int size = 0;
};
struct Series : Named, Sized {
  char flag = 0;
  int* values = nullptr;
  Sized* sized = nullptr;
};
FERRY_DESCRIBE(Named, name, initial);
FERRY_DESCRIBE(Series, (ferry::base<Named>), (ferry::base<Sized>), flag,
               (values, ferry::array(self.size)), (sized, ferry::one));

TEST(Classes, BasesLendTheirMembers) {
  int values[] = {1, 2};
  Series series{{"series", 's'}, {2}, 'f', values};
  series.sized = &series;
  auto arena = ferry::pack(series);
  flat<Series>& root = *ferry::open<Series>(arena.bytes()).root();
  const flat<Named>& named = root;
  EXPECT_TRUE(named.name == "series" && root.flag == 'f');
  EXPECT_TRUE(root.sized == static_cast<Sized*>(&root));
  root.initial = 'S';
  root.values[1] = 20;
  arena.unpack(series);
  EXPECT_EQ(series.initial, 'S');
  EXPECT_EQ(values[1], 20);
}

struct Empty {};
struct alignas(256) Special {
  const int id;
  const std::vector<int> fixed;
  int* const target;
  [[no_unique_address]] Empty empty;
  alignas(64) char line;
};
FERRY_DESCRIBE(Special, id, fixed, (target, ferry::one), empty, line);

TEST(Classes, ConstEmptyAndAlignedMembers) {
  int target = 1;
  Special special{7, {1}, &target, {}, 'a'};
  auto arena = ferry::pack(special);
  flat<Special>& root = *arena.root();
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&root) % 256, 0U);
  EXPECT_EQ(root.id, 7);
  root.id = root.fixed[0] = *root.target = 9;
  root.line = 'b';
  arena.unpack(special);
  EXPECT_EQ(special.id, 7);
  EXPECT_EQ(special.fixed[0], 1);
  EXPECT_EQ(target, 9);
  EXPECT_EQ(special.line, 'b');
}

struct Flags {
  unsigned low : 3;
  unsigned high : 5;
};
struct __attribute__((packed)) Packed {
  char tag;
  int value;
};
union Word {
  int integer;
  float real;
};
FERRY_PLAIN(Word);
struct Plain {
  Flags flags;
  Packed packed;
  Word word;
  std::array<short, 2> pair[2];
};
static_assert(std::is_same_v<flat<Plain>, Plain>);

TEST(Classes, PlainTypesAreTheirOwnFlatTypes) {
  Plain plain{{1, 2}, {'a', 3}, {4}, {}};
  auto arena = ferry::pack(plain);
  Plain& root = *arena.root();
  root.flags.high += root.flags.low;
  root.packed.value += root.word.integer;
  root.pair[1][1] = 5;
  arena.unpack(plain);
  EXPECT_TRUE(plain.flags.high == 3 && plain.packed.value == 7 && plain.pair[1][1] == 5);
}

struct Body {
  Eigen::Vector3f position;
  Eigen::Matrix4d inertia;
  Eigen::Quaternionf turn;
  Eigen::Isometry3f pose;
  glm::mat4 model;
  glm::quat spin;
  std::vector<glm::vec3> vertices;
};
FERRY_DESCRIBE(Body, position, inertia, turn, pose, model, spin, vertices);
static_assert(std::is_same_v<flat<Eigen::Array22i>, Eigen::Array22i> &&
              std::is_same_v<flat<glm::bvec2>, glm::bvec2>);

TEST(Classes, EigenAndGlmNeedNoDescription) {
  Body body{{1, 2, 3},    Eigen::Matrix4d::Identity(),
            {1, 0, 0, 0}, Eigen::Isometry3f::Identity(),
            glm::mat4(2), {1, 0, 0, 0},
            {{1, 2, 3}}};
  auto arena = ferry::pack(body);
  flat<Body>& root = *arena.root();
  root.position.z() += root.turn.w() + root.spin.w + root.pose(0, 0);
  root.inertia(3, 2) = root.model[3][3];
  root.vertices[0] *= 2;
  arena.unpack(body);
  EXPECT_EQ(body.position.z(), 6);
  EXPECT_EQ(body.inertia(3, 2), 2);
  EXPECT_EQ(body.vertices[0].z, 6);
}

/// Moves to a new buffer at every change of length.
template <class T>
struct Buffer {
  std::unique_ptr<T[]> first;
  std::size_t length = 0;

  void set_length(std::size_t size) {
    auto next = std::make_unique<T[]>(size);
    std::move(first.get(), first.get() + std::min(size, length), next.get());
    first = std::move(next);
    length = size;
  }
};

struct Trio {
  int* values;
};

}  // namespace

template <class T>
struct ferry::container<Buffer<T>> {
  static auto elements(Buffer<T>& b) { return std::span(b.first.get(), b.length); }
  static void resize(Buffer<T>& b, std::size_t size) { b.set_length(size); }
};

template <>
struct ferry::container<Trio> {
  static auto elements(Trio& trio) { return std::span(trio.values, 3); }
};

namespace {

struct Buffers {
  Buffer<std::unique_ptr<int>> owners;
  Buffer<int> numbers;
  int* last = nullptr;
};
FERRY_DESCRIBE(Buffers, ((owners, numbers), ferry::capacity(4)), (last, ferry::one));

class UserContainer : public testing::Test {
 protected:
  UserContainer() {
    buffers.owners.set_length(1);
    buffers.owners.first[0] = std::make_unique<int>(1);
    buffers.numbers.set_length(3);
  }

  Buffers buffers;
};

TEST_F(UserContainer, Grows) {
  auto arena = ferry::pack(buffers);
  arena.root()->owners.emplace_back();
  arena.root()->numbers.push_back(7);
  arena.unpack(buffers);
  EXPECT_EQ(buffers.owners.length, 2U);
  EXPECT_EQ(*buffers.owners.first[0], 1);
  EXPECT_EQ(buffers.numbers.first[3], 7);
}

TEST_F(UserContainer, ShrinksUnlessAPointerLeadsIntoIt) {
  auto arena = ferry::pack(buffers);
  arena.root()->numbers.pop_back();
  *(arena.root()->last = &arena.root()->numbers.back()) = 5;
  EXPECT_FERRY_ERROR(arena.unpack(buffers), "Buffers.last", "may move");
  arena.root()->last = nullptr;
  arena.unpack(buffers);
  EXPECT_EQ(buffers.numbers.length, 2U);
  EXPECT_EQ(buffers.numbers.first[1], 5);
}

TEST_F(UserContainer, ShrinksAfterWhatItHolds) {
  Buffer<std::vector<int>> rows;
  rows.set_length(2);
  rows.first[0] = {1, 2};
  auto arena = ferry::pack(rows);
  arena.root()->pop_back();
  arena.root()->front().pop_back();
  arena.unpack(rows);
  EXPECT_EQ(rows.length, 1U);
  EXPECT_EQ(rows.first[0], std::vector{1});
}

TEST_F(UserContainer, KeepsItsContentsAfterAnError) {
  auto arena = ferry::pack(buffers);
  *arena.root()->owners.emplace_back() = arena.root()->owners[0];
  EXPECT_FERRY_ERROR(arena.unpack(buffers), "only one may own it");
  EXPECT_EQ(buffers.owners.length, 1U);
  EXPECT_EQ(*buffers.owners.first[0], 1);
}

TEST_F(UserContainer, WithoutResizeKeepsItsSize) {
  int values[] = {1, 2, 3};
  Trio trio{values};
  auto arena = ferry::pack(trio);
  arena.root()->back() = 30;
  arena.unpack(trio);
  EXPECT_EQ(values[2], 30);
  arena.root()->pop_back();
  EXPECT_FERRY_ERROR(arena.unpack(trio), "a way to resize");
}

}  // namespace
