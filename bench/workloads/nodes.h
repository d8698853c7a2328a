#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "bench/workloads/address_index.h"
#include "bench/workloads/digest.h"

namespace bench {

struct Node {
  std::uint64_t key;
  Node* left;
  Node* right;
};

struct SharedNode {
  std::uint64_t key;
  std::shared_ptr<SharedNode> left;
  std::shared_ptr<SharedNode> right;
};

/// The numbers of a node's left and right targets, or -1 for none. Node 0 is the root.
using targets = std::array<int, 2>;

/// The shape of a binary search tree of random keys, with nodes numbered in order of insertion.
std::vector<targets> search_tree(int count);

/// One chain, along the left links.
std::vector<targets> linked_list(int count);

/// Layers of four nodes, each of which leads to two of the next layer.
std::vector<targets> ladder(int count);

/// A complete tree whose free links lead to random later nodes among the last `shared`.
std::vector<targets> acyclic_graph(int count, int shared);

/// The same graph with its nodes renumbered at random, as on an old heap.
std::vector<targets> shuffled(const std::vector<targets>& shape);

/// Linked nodes, each an allocation of its own, made in order of their numbers.
template <class N>
class nodes_workload {
 public:
  explicit nodes_workload(const std::vector<targets>& shape)
      : count(shape.size()), bytes(count * sizeof(Node)) {
    std::mt19937_64 random;
    nodes_.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      if constexpr (is_shared) {
        nodes_.push_back(std::make_shared<N>());
      } else {
        nodes_.push_back(std::make_unique<N>());
      }
      nodes_[i]->key = random();
    }
    for (std::size_t i = 0; i < count; ++i) {
      link(nodes_[i]->left, shape[i][0]);
      link(nodes_[i]->right, shape[i][1]);
    }
    root = *nodes_[0];
    expected = digest(root);
  }

  /// It covers which nodes are shared. `follow` turns pointers that are not null into host ones.
  template <class Flat, class Follow = decltype(address_in)>
  std::uint64_t digest(const Flat& top, Follow follow = {}) const {
    checksum sum;
    const bool is_tree = links_ < count;
    address_index index(is_tree ? 1 : count);
    std::vector<const Flat*> queue{&top};
    queue.reserve(count);
    const auto visit = [&](const auto& link) -> std::size_t {
      if (!link) return 0;
      const Flat* node = follow(link);
      const std::size_t number = is_tree ? queue.size() : index.number(node, queue.size());
      if (number == queue.size()) queue.push_back(node);
      return number;
    };
    for (std::size_t i = 0; i < queue.size() && queue.size() <= count; ++i) {
      if (i + 16 < queue.size()) __builtin_prefetch(queue[i + 16]);
      sum.add(queue[i]->key);
      sum.add(visit(queue[i]->left));
      sum.add(visit(queue[i]->right));
    }
    return sum.value();
  }

  void scramble() {
    root.key = 0;
    for (const auto& node : nodes_) node->key = 0;
  }

  N root{};
  std::size_t count;
  std::size_t bytes;
  std::uint64_t expected;

 private:
  static constexpr bool is_shared = std::is_same_v<N, SharedNode>;

  void link(decltype(N::left)& pointer, int target) {
    if (target < 0) return;
    ++links_;
    if constexpr (is_shared) {
      pointer = nodes_[target];
    } else {
      pointer = nodes_[target].get();
    }
  }

  std::vector<std::conditional_t<is_shared, std::shared_ptr<N>, std::unique_ptr<N>>> nodes_;
  std::size_t links_ = 0;
};

using tree_workload = nodes_workload<Node>;

/// The standard tree.
inline tree_workload make_tree(int scale = 1) {
  return tree_workload(search_tree(1'000'000 * scale));
}

}  // namespace bench
