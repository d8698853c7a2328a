// Ownership and use counts survive read-back.

#include <ferry/ferry.h>
#include <gtest/gtest.h>

#include <memory>

#include "tests/support/bytes.h"
#include "tests/support/errors.h"

namespace {

using ferry::flat;

struct Node {
  static inline int alive = 0;

  explicit Node(int start = 0) : value(start) { ++alive; }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() { --alive; }

  int value;
  std::unique_ptr<Node> left, right;
  std::shared_ptr<Node> shared;
  std::weak_ptr<Node> weak;
  Node* raw = nullptr;
};
FERRY_DESCRIBE(Node, value, left, right, shared, weak, (raw, ferry::one));

class Ownership : public testing::Test {
 protected:
  Ownership() {
    top.left = std::make_unique<Node>(1);
    top.left->right = std::make_unique<Node>(2);
    top.left->raw = &top;
    top.shared = top.left->shared = held;
    top.weak = held;
    held->left = std::make_unique<Node>(4);
  }

  int count_before = Node::alive;
  std::shared_ptr<Node> held = std::make_shared<Node>(3);
  Node top;
};

TEST_F(Ownership, UnchangedShapeKeepsObjectsAndUseCounts) {
  auto arena = ferry::pack(top);
  EXPECT_TRUE(arena.root()->weak == arena.root()->left->shared);
  arena.root()->weak->value = 30;
  arena.unpack(top);
  EXPECT_EQ(held->value, 30);
  EXPECT_EQ(held.use_count(), 3);
}

TEST_F(Ownership, RotationMovesTheSameObjects) {
  const Node* const one = top.left.get();
  const Node* const two = one->right.get();
  auto arena = ferry::pack(top);
  flat<Node>& root = *arena.root();
  flat<Node>* const old = root.left;
  root.left = old->right;
  root.left->left = old;
  old->right = nullptr;
  for (int repeat = 0; repeat != 2; ++repeat) {
    arena.unpack(top);
    EXPECT_EQ(top.left.get(), two);
    EXPECT_EQ(two->left.get(), one);
    EXPECT_EQ(Node::alive - count_before, 5);
  }
}

TEST_F(Ownership, WhatAKernelDropsIsDestroyed) {
  auto arena = ferry::pack(top);
  arena.root()->left = nullptr;
  arena.unpack(top);
  EXPECT_EQ(Node::alive - count_before, 3);
  EXPECT_EQ(held.use_count(), 2);
}

TEST_F(Ownership, UnlinkedObjectThatLivesOnKeepsWhatItOwns) {
  held->left->left = std::make_unique<Node>(5);
  held->right = std::make_unique<Node>(6);
  auto arena = ferry::pack(top);
  flat<Node>& root = *arena.root();
  root.right = root.shared->right;
  root.shared = root.left->shared = root.weak = nullptr;
  arena.unpack(top);
  EXPECT_EQ(held.use_count(), 1);
  ASSERT_TRUE(held->left && held->left->left);
  EXPECT_EQ(held->right, nullptr);
  EXPECT_EQ(top.right->value, 6);
}

TEST_F(Ownership, CopiedSharedLinkJoinsTheOwners) {
  auto arena = ferry::pack(top);
  arena.root()->left->right->shared = arena.root()->shared;
  arena.root()->left->weak = arena.root()->shared;
  arena.unpack(top);
  EXPECT_EQ(held.use_count(), 4);
  EXPECT_EQ(top.left->weak.lock(), held);
}

TEST_F(Ownership, ExpiredWeakPointerIsNull) {
  top.weak = std::make_shared<Node>();
  const auto arena = ferry::pack(top);
  EXPECT_TRUE(arena.root()->weak == nullptr);
}

TEST_F(Ownership, FreshObjectsShareAsTheOriginalsDid) {
  const auto arena = ferry::pack(top);
  Node fresh;
  ferry::open<Node>(arena.bytes()).unpack(fresh);
  EXPECT_NE(fresh.shared, held);
  EXPECT_EQ(fresh.shared.use_count(), 2);
  EXPECT_EQ(fresh.weak.lock(), fresh.left->shared);
  EXPECT_EQ(fresh.left->raw, &fresh);
  EXPECT_EQ(fresh.shared->left->value, 4);
}

TEST_F(Ownership, WhatTheHostCannotExpressIsRefused) {
  const auto before = ferry::test::packed_bytes(top);
  const auto unpack_after = [&](void (*change)(flat<Node>&)) {
    auto arena = ferry::pack(top);
    change(*arena.root());
    arena.unpack(top);
  };
  EXPECT_FERRY_ERROR(unpack_after([](flat<Node>& n) { n.right = n.left; }), "Node.right",
                     "only one may own it");
  EXPECT_FERRY_ERROR(unpack_after([](flat<Node>& n) { n.right = &n; }), "Node.right");
  EXPECT_FERRY_ERROR(unpack_after([](flat<Node>& n) { n.shared = n.left; }), "no shared_ptr owns");
  EXPECT_FERRY_ERROR(unpack_after([](flat<Node>& n) { n.right = n.shared; }), "Node.",
                     "shared_ptr");
  EXPECT_FERRY_ERROR(unpack_after([](flat<Node>& n) {
                       n.raw = n.left;
                       n.left = nullptr;
                     }),
                     "Node.raw");
  EXPECT_EQ(ferry::test::packed_bytes(top), before);
  EXPECT_EQ(Node::alive - count_before, 5);
}

struct Counting {
  int* deleted;
  void operator()(const int* target) const {
    ++*deleted;
    delete target;
  }
};
struct Arrays {
  int size = 0;
  std::unique_ptr<int[]> unique;
  std::shared_ptr<int[]> shared;
  std::shared_ptr<int> element;
};
FERRY_DESCRIBE(Arrays, size, ((unique, shared), ferry::array(self.size)), element);

TEST_F(Ownership, ArraysAndAliasingPointers) {
  Arrays arrays{2, std::make_unique<int[]>(2), std::make_shared<int[]>(2), nullptr};
  arrays.element = {arrays.shared, &arrays.shared[1]};
  auto arena = ferry::pack(arrays);
  arena.root()->unique[1] = *arena.root()->element = 7;
  Arrays fresh;
  for (Arrays* const into : {&arrays, &fresh}) {
    arena.unpack(*into);
    EXPECT_EQ(into->unique[1] + into->shared[1], 14);
    EXPECT_EQ(into->element.get(), &into->shared[1]);
    EXPECT_EQ(into->shared.use_count(), 2);
  }
}

TEST_F(Ownership, DeleterWithStateKeepsItsTarget) {
  int deleted = 0;
  std::unique_ptr<int, Counting> owner(new int(1), {&deleted});
  auto arena = ferry::pack(owner);
  **arena.root() = 2;
  arena.unpack(owner);
  EXPECT_EQ(*owner, 2);
  EXPECT_EQ(deleted, 0);
}

}  // namespace
