#pragma once

#include <cstdint>
#include <vector>

#include "bench/baselines/overlap_check.h"
#include "bench/harness/staging.h"
#include "bench/workloads/address_index.h"
#include "bench/workloads/nodes.h"

// These ways lay out an array of Nodes, the root first, linked by device addresses.
// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): ways are chosen at compile time.
namespace bench {

/// Plain recursion, which keeps no identity.
class hand_tree {
 public:
  explicit hand_tree(tree_workload& data) : data_(data) {}

  std::size_t flatten(mirror out) const;
  void read_back(mirror in) const;
  std::uint64_t digest(mirror in) const;

 protected:
  tree_workload& data_;  // NOLINT(readability-identifier-naming): private to these ways
};

/// Recursion that keeps identity in a std::unordered_map, sized in advance.
class hand_tree_with_map : public hand_tree {
 public:
  using hand_tree::hand_tree;

  std::size_t flatten(mirror out) const;
};

/// A loop along the left links.
class hand_list : public hand_tree {
 public:
  using hand_tree::hand_tree;

  std::size_t flatten(mirror out) const;
  void read_back(mirror in) const;
};

/// Threads take subtrees and walk them level by level, with prefetching.
class threaded_tree : public hand_tree {
 public:
  /// With `overlaps`, flatten also marks every node there.
  threaded_tree(tree_workload& data, int threads, overlap_check* overlaps = nullptr)
      : hand_tree(data), threads_(threads), overlaps_(overlaps) {}

  std::size_t flatten(mirror out) const;
  void read_back(mirror in) const;

 private:
  int threads_;
  overlap_check* overlaps_;
};

/// One thread walks any graph level by level, with prefetching and a hash table for identity.
/// Read-back goes through the list of nodes that the walk made.
template <class N>
class hand_graph {
 public:
  explicit hand_graph(nodes_workload<N>& data) : data_(data), index_(data.count) {}

  std::size_t flatten(mirror out) {
    Node* const flat = out.at<Node>();
    const auto place = [&](N* node) -> Node* {
      if (!node) return nullptr;
      const std::size_t number = index_.number(node, order_.size());
      if (number == order_.size()) {
        __builtin_prefetch(node);
        order_.push_back(node);
      }
      return out.to_device(flat + number);
    };
    index_.clear();
    order_.clear();
    place(&data_.root);
    for (std::size_t i = 0; i < order_.size(); ++i) {
      if (i + 16 < order_.size()) __builtin_prefetch(order_[i + 16]);
      const N& node = *order_[i];
      flat[i] = {node.key, place(address_in(node.left)), place(address_in(node.right))};
    }
    return order_.size() * sizeof(Node);
  }

  void read_back(mirror in) const {
    const Node* flat = in.at<Node>();
    for (N* node : order_) node->key = flat++->key;
  }

  std::uint64_t digest(mirror in) const {
    return data_.digest(*in.at<Node>(), [&](Node* node) { return in.to_host(node); });
  }

 private:
  nodes_workload<N>& data_;
  address_index index_;
  std::vector<N*> order_;
};

}  // namespace bench
// NOLINTEND(bugprone-derived-method-shadowing-base-method)
