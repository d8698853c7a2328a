#include "bench/baselines/nodes_by_hand.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <unordered_map>

namespace bench {
namespace {

Node* copy_tree(const Node* node, Node*& next, const mirror& out) {
  if (!node) return nullptr;
  Node* const flat = next++;
  *flat = {node->key, copy_tree(node->left, next, out), copy_tree(node->right, next, out)};
  return out.to_device(flat);
}

Node* copy_graph(const Node* node, Node*& next, const mirror& out,
                 std::unordered_map<const Node*, Node*>& copies) {
  if (!node) return nullptr;
  Node* const flat = next;
  const auto [entry, is_new] = copies.try_emplace(node, out.to_device(flat));
  if (!is_new) return entry->second;
  ++next;
  *flat = {node->key, copy_graph(node->left, next, out, copies),
           copy_graph(node->right, next, out, copies)};
  return out.to_device(flat);
}

void read_tree(Node& node, const Node& flat, const mirror& in) {
  node.key = flat.key;
  if (node.left) read_tree(*node.left, *in.to_host(flat.left), in);
  if (node.right) read_tree(*node.right, *in.to_host(flat.right), in);
}

/// A node and its place in the layout.
struct step {
  Node* node;
  Node* flat;
};

/// Visits a level, and replaces it by the next. A visitor is given a step, and room for up to two
/// more. It returns how many it wrote.
void descend(std::vector<step>& level, std::vector<step>& spare, auto& visit) {
  constexpr std::size_t distance = 16;
  spare.resize(2 * level.size());
  step* next = spare.data();
  for (std::size_t i = 0; i < level.size(); ++i) {
    const step later = level[std::min(i + distance, level.size() - 1)];
    __builtin_prefetch(later.node);
    __builtin_prefetch(&later.node->right);
    __builtin_prefetch(later.flat);
    next += visit(level[i], next);
  }
  spare.resize(next - spare.data());
  level.swap(spare);
}

/// One thread descends until the tree is wide, and then the team shares out the subtrees.
void walk_in_parallel(step root, int threads, auto make_visitor, auto finish) {
  constexpr std::size_t share = 16;
  std::vector<step> top{root};
#pragma omp parallel num_threads(threads)
  {
    auto visit = make_visitor(omp_get_thread_num());
    std::vector<step> level, spare;
#pragma omp single
    while (!top.empty() && top.size() < 8 * share * threads) descend(top, spare, visit);
#pragma omp for schedule(dynamic)
    for (std::size_t i = 0; i < top.size(); i += share) {
      level.assign(top.data() + i, top.data() + std::min(i + share, top.size()));
      while (!level.empty()) descend(level, spare, visit);
    }
    finish();
  }
}

}  // namespace

std::size_t hand_tree::flatten(mirror out) const {
  Node* next = out.at<Node>();
  copy_tree(&data_.root, next, out);
  return (next - out.at<Node>()) * sizeof(Node);
}

void hand_tree::read_back(mirror in) const { read_tree(data_.root, *in.at<Node>(), in); }

std::uint64_t hand_tree::digest(mirror in) const {
  return data_.digest(*in.at<Node>(), [&](Node* node) { return in.to_host(node); });
}

std::size_t hand_tree_with_map::flatten(mirror out) const {
  std::unordered_map<const Node*, Node*> copies(data_.count);
  Node* next = out.at<Node>();
  copy_graph(&data_.root, next, out, copies);
  return copies.size() * sizeof(Node);
}

std::size_t hand_list::flatten(mirror out) const {
  Node* flat = out.at<Node>();
  for (const Node* node = &data_.root; node; node = node->left, ++flat) {
    *flat = {node->key, node->left ? out.to_device(flat + 1) : nullptr, nullptr};
  }
  return (flat - out.at<Node>()) * sizeof(Node);
}

void hand_list::read_back(mirror in) const {
  const Node* flat = in.at<Node>();
  for (Node* node = &data_.root; node; node = node->left) node->key = flat++->key;
}

// Threads claim places a block at a time, so the layout differs from run to run.
std::size_t threaded_tree::flatten(mirror out) const {
  constexpr std::size_t block = 512;
  std::atomic<std::size_t> claimed = 1;
  const auto make_visitor = [&](int thread) {
    return
        [&, out, thread, free = out.at<Node>(), end = out.at<Node>()](step at, step* next) mutable {
          if (end - free < 2) {
            free = out.at<Node>() + claimed.fetch_add(block);
            end = free + block;
          }
          if (overlaps_ && !overlaps_->mark(thread, at.node, sizeof(Node))) return 0;
          const Node node = *at.node;
          const int left = node.left != nullptr, right = node.right != nullptr;
          next[0] = {node.left, free};  // Written regardless, since a branch would be mispredicted.
          next[left] = {node.right, free + left};
          const auto address = reinterpret_cast<std::uintptr_t>(out.to_device(free));
          *at.flat = {node.key, reinterpret_cast<Node*>(address * left),
                      reinterpret_cast<Node*>((address + left * sizeof(Node)) * right)};
          free += left + right;
          return left + right;
        };
  };
  walk_in_parallel({&data_.root, out.at<Node>()}, threads_, make_visitor, [&] {
    if (overlaps_) overlaps_->merge();
  });
  return claimed * sizeof(Node);
}

void threaded_tree::read_back(mirror in) const {
  const auto make_visitor = [in](int /*thread*/) {
    return [in](step at, step* next) {
      at.node->key = at.flat->key;
      const int left = at.node->left != nullptr;
      next[0] = {at.node->left, in.to_host(at.flat->left)};
      next[left] = {at.node->right, in.to_host(at.flat->right)};
      return left + (at.node->right != nullptr);
    };
  };
  walk_in_parallel({&data_.root, in.at<Node>()}, threads_, make_visitor, [] {});
}

}  // namespace bench
