#pragma once

#include <ferry/ferry.h>

#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "bench/workloads/digest.h"
#include "bench/workloads/nodes.h"

namespace bench {

struct OwnedNode {
  std::uint64_t key;
  std::unique_ptr<OwnedNode> left;
  std::unique_ptr<OwnedNode> right;
};
FERRY_DESCRIBE(OwnedNode, key, left, right);

/// Calls `visit` on each node of a host or flat tree, after those below it.
template <class N, class Visit>
void for_each_node(N& node, const Visit& visit) {
  if (node.left) for_each_node(*node.left, visit);
  if (node.right) for_each_node(*node.right, visit);
  visit(node);
}

/// A binary search tree whose nodes own their children. No key is 0.
struct owned_tree_workload {
  explicit owned_tree_workload(int count) {
    const std::vector<targets> shape = search_tree(count);
    std::mt19937_64 random;
    std::vector<std::unique_ptr<OwnedNode>> nodes(count);
    for (auto& node : nodes) node = std::make_unique<OwnedNode>(OwnedNode{random() | 1, {}, {}});
    for (int i = count - 1; i >= 0; --i) {
      if (shape[i][0] >= 0) nodes[i]->left = std::move(nodes[shape[i][0]]);
      if (shape[i][1] >= 0) nodes[i]->right = std::move(nodes[shape[i][1]]);
    }
    root = std::move(*nodes[0]);
    expected = digest(root);
  }

  static std::uint64_t digest(const auto& top) {
    checksum sum;
    for_each_node(top, [&](const auto& node) {
      sum.add(node.key);
      sum.add((node.left ? 1 : 0) + (node.right ? 2 : 0));
    });
    return sum.value();
  }

  OwnedNode root{};
  std::uint64_t expected;
};

}  // namespace bench
