#pragma once

#include <ferry/ferry.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "bench/workloads/descriptions.h"
#include "bench/workloads/owned_tree.h"

// One-thread ways to give host objects an arena's values, sizes and links. Each is made from the
// objects and their arena before a kernel runs. They check nothing.
namespace bench {

/// For objects that own all that they lead to. It keeps the memory that they already have.
struct hand_assign {
  hand_assign(const auto& /*objects*/, const auto& /*flat*/) {}

  template <class Row>
  void operator()(const auto& from, std::vector<Row>& rows) const {
    rows.resize(from.size());
    for (std::size_t i = 0; i != rows.size(); ++i)
      rows[i].assign(from[i].data(), from[i].data() + from[i].size());
  }

  void operator()(const ferry::flat<OwnedNode>& from, OwnedNode& node) const {
    node.key = from.key;
    assign(from.left.get(), node.left);
    assign(from.right.get(), node.right);
  }

  template <class Map>
    requires requires { typename Map::mapped_type; }
  void operator()(const auto& from, Map& map) const {
    map.clear();
    if constexpr (requires { map.reserve(0); }) map.reserve(from.size());
    for (const auto& entry : from) map.emplace_hint(map.end(), entry.first, entry.second);
  }

 private:
  void assign(const ferry::flat<OwnedNode>* from, std::unique_ptr<OwnedNode>& child) const {
    if (from == nullptr) return child.reset();
    if (!child) child = std::make_unique<OwnedNode>();
    (*this)(*from, *child);
  }
};

/// For a fresh graph of shared nodes, which the arena has side by side, breadth first.
struct hand_share {
  hand_share(const auto& /*objects*/, const auto& /*flat*/) {}

  void operator()(const ferry::flat<SharedNode>& top, SharedNode& root) const {
    std::vector<std::shared_ptr<SharedNode>> made(1);
    const auto host_of = [&](const ferry::flat<SharedNode>* node) -> std::shared_ptr<SharedNode> {
      if (node == nullptr) return nullptr;
      const auto number = static_cast<std::size_t>(node - &top);
      if (number == made.size()) made.push_back(std::make_shared<SharedNode>());
      return made[number];
    };
    for (std::size_t i = 0; i != made.size(); ++i) {
      const ferry::flat<SharedNode>& from = (&top)[i];
      SharedNode& node = i == 0 ? root : *made[i];
      node = {from.key, host_of(from.left.get()), host_of(from.right.get())};
    }
  }
};

/// For a list or tree of raw pointers. It remembers each node's host address, and trusts it.
template <class N>
class hand_relink {
 public:
  hand_relink(N& root, const ferry::flat<N>& flat) : first_(&flat), hosts_{&root} {
    for (std::size_t i = 0; i != hosts_.size(); ++i) {
      for (N* const child : {hosts_[i]->left, hosts_[i]->right}) {
        if (child != nullptr) hosts_.push_back(child);
      }
    }
  }

  /// The arena has the nodes side by side, breadth first.
  void operator()(const ferry::flat<N>& /*from*/, N& /*root*/) const {
    for (std::size_t i = 0; i != hosts_.size(); ++i) {
      const ferry::flat<N>& from = first_[i];
      N& node = *hosts_[i];
      node.key = from.key;
      node.left = host_of(from.left.get());
      node.right = host_of(from.right.get());
      if constexpr (requires { node.weight; })
        node.weight = from.weight ? std::optional(*from.weight) : std::nullopt;
    }
  }

 private:
  N* host_of(const ferry::flat<N>* node) const {
    return node != nullptr ? hosts_[node - first_] : nullptr;
  }

  const ferry::flat<N>* first_;
  std::vector<N*> hosts_;
};

}  // namespace bench
