// Read-back that changes the shape of host objects: after a kernel has changed links, and into
// fresh objects. The arena is on the host, so no row includes a copy.

#include <ferry/ferry.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "bench/baselines/reshape_by_hand.h"
#include "bench/harness/group.h"
#include "bench/workloads/containers.h"
#include "bench/workloads/descriptions.h"
#include "bench/workloads/owned_tree.h"

namespace bench {
namespace {

using numbers = std::vector<std::uint32_t>;

/// Its optional makes it take the walk that serves any type.
struct WeightedNode {
  std::uint64_t key;
  WeightedNode* left;
  WeightedNode* right;
  std::optional<float> weight = 1;
};
FERRY_DESCRIBE(WeightedNode, key, (left, ferry::one), (right, ferry::one), weight);

// What kernels do. Unless one `can_repeat`, `reset` must come before each run.

struct kernel {
  static constexpr bool can_repeat = true;
  static std::size_t spare_for(const auto& /*data*/) { return 0; }
  static void reset(auto& /*data*/) {}
};

/// Reverses all but the head of a list.
struct reverse_list : kernel {
  static void run(ferry::arena<Node>& arena) {
    ferry::flat<Node>* reversed = nullptr;
    for (ferry::flat<Node>* at = arena.root()->left; at != nullptr;) {
      ferry::flat<Node>* const next = at->left;
      at->left = std::exchange(reversed, at);
      at = next;
    }
    arena.root()->left = reversed;
  }
};

struct mirror_tree : kernel {
  static void run(auto& arena) {
    for_each_node(*arena.root(), [](auto& node) { swap(node.left, node.right); });
  }
};

/// Moves every row but the first up by one.
struct swap_rows : kernel {
  static constexpr bool can_repeat = false;

  static void run(ferry::arena<std::vector<numbers>>& arena) {
    auto& rows = *arena.root();
    for (std::size_t i = 0; i + 1 < rows.size(); ++i) swap(rows[i], rows[i + 1]);
  }

  /// Rows that had grown would have room to spare.
  static void reset(rows_workload<numbers>& data) {
    const auto count = static_cast<int>(std::exchange(data.root, {}).size());
    data = rows_workload<numbers>(count, 16);
  }
};

/// Gives every node that has no left child a new one, whose key is 0.
struct add_leaves : kernel {
  static constexpr bool can_repeat = false;

  static std::size_t spare_for(const owned_tree_workload& data) {
    std::size_t bytes = 0;
    for_each_node(data.root, [&](const OwnedNode& node) { bytes += node.left ? 0 : 32; });
    return bytes;
  }

  static void run(ferry::arena<OwnedNode>& arena) {
    for_each_node(*arena.root(), [spare = arena.spare()](ferry::flat<OwnedNode>& node) {
      if (!node.left) node.left = spare.allocate<ferry::flat<OwnedNode>>();
    });
  }

  static void reset(owned_tree_workload& data) {
    for_each_node(data.root, [](OwnedNode& node) {
      if (node.left && node.left->key == 0) node.left.reset();
    });
  }
};

/// Stands for Ferry where a hand-written way is expected.
struct by_ferry {
  by_ferry(const auto& /*objects*/, const auto& /*flat*/) {}
};

/// Times the first read-back of an arena or, with `again`, the later ones.
template <class Kernel, class Way>
struct read_changed {
  bool again = false;
  unsigned threads = 0;

  template <class Data>
  void operator()(meter& meter, Data& data) const {
    std::optional<ferry::arena<decltype(data.root)>> arena;
    std::optional<Way> way;
    std::uint64_t before = 0;
    const auto prepare = [&] {
      if (!arena || !again) {
        arena.reset();
        Kernel::reset(data);
        arena.emplace(ferry::pack(
            data.root, ferry::options{.threads = threads, .spare = Kernel::spare_for(data)}));
        way.emplace(data.root, *arena->root());
      }
      before = data.digest(data.root);
      Kernel::run(*arena);
    };
    const auto read = [&] {
      if constexpr (std::is_same_v<Way, by_ferry>) {
        arena->unpack(data.root);
      } else {
        (*way)(*arena->root(), data.root);
      }
    };
    meter.time(read, prepare);
    const std::uint64_t after = data.digest(data.root);
    meter.expect(after != before && after == data.digest(*arena->root()));
  }
};

template <class Kernel, class Hand, class Data>
void add_changed(const column<Data>& column) {
  for (const bool again : {false, true}) {
    if (again && !Kernel::can_repeat) return;
    const char* const job = again ? "again" : "read-back";
    column.add(job, "hand", read_changed<Kernel, Hand>{again});
    column.add(job, "Ferry", read_changed<Kernel, by_ferry>{again});
    column.add(job, "Ferry, 1 thread", read_changed<Kernel, by_ferry>{again, 1});
  }
}

void add_kernels(group& group, int count) {
  add_changed<reverse_list, hand_relink<Node>>(
      group.workload("list", [=] { return tree_workload(linked_list(count)); }));
  add_changed<mirror_tree, hand_relink<Node>>(
      group.workload("tree", [=] { return tree_workload(search_tree(count)); }));
  add_changed<mirror_tree, hand_relink<WeightedNode>>(group.workload(
      "optionals", [=] { return nodes_workload<WeightedNode>(search_tree(count)); }));
  add_changed<swap_rows, hand_assign>(
      group.workload("vectors", [=] { return rows_workload<numbers>(count, 16); }));
  add_changed<add_leaves, hand_assign>(
      group.workload("new-nodes", [=] { return owned_tree_workload(count); }));
}

template <class Way>
struct read_fresh {
  unsigned threads = 0;

  void operator()(meter& meter, auto& data) const {
    using root = decltype(data.root);
    const auto arena = ferry::pack(data.root);
    root fresh{};
    const auto read = [&] {
      if constexpr (std::is_same_v<Way, by_ferry>) {
        ferry::open<root>(arena.bytes(), {.threads = threads}).unpack(fresh);
      } else {
        Way(data.root, *arena.root())(*arena.root(), fresh);
      }
    };
    meter.time(read, [&] { fresh = root{}; });
    meter.expect(data.digest(fresh) == data.expected);
  }
};

template <class Hand = hand_assign, class Data>
void add_fresh(const column<Data>& column) {
  column.add("unpack", "hand", read_fresh<Hand>{});
  column.add("unpack", "Ferry", read_fresh<by_ferry>{});
  column.add("unpack", "Ferry, 1 thread", read_fresh<by_ferry>{1});
}

void add_owners(group& group, int count) {
  using ordered = std::map<std::uint32_t, std::uint32_t>;
  using unordered = std::unordered_map<std::uint32_t, std::uint32_t>;
  add_fresh(group.workload("vectors", [=] { return rows_workload<numbers>(count, 16); }));
  add_fresh(group.workload("strings", [=] { return rows_workload<std::string>(count, 40); }));
  add_fresh(group.workload("unique_ptr", [=] { return owned_tree_workload(count); }));
  add_fresh<hand_share>(group.workload(
      "shared_ptr", [=] { return nodes_workload<SharedNode>(acyclic_graph(count, count)); }));
  add_fresh(group.workload("map", [=] { return map_workload<ordered>(count); }));
  add_fresh(group.workload("unordered", [=] { return map_workload<unordered>(count); }));
}

const registration changed_small("changed-small", "100 elements whose links a kernel changed",
                                 [](group& group) { add_kernels(group, 100); });
const registration changed_large("changed-large", "500,000 elements whose links a kernel changed",
                                 [](group& group) { add_kernels(group, 500'000); });
const registration fresh_small("fresh-small", "100 elements, into fresh objects",
                               [](group& group) { add_owners(group, 100); });
const registration fresh_large("fresh-large", "500,000 elements, into fresh objects",
                               [](group& group) { add_owners(group, 500'000); });

}  // namespace
}  // namespace bench
