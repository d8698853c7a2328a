#pragma once

#include <ferry/base/copy.h>
#include <ferry/base/function_ref.h>
#include <ferry/format/config.h>
#include <ferry/walk/table.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

// Goes through the nodes of a table that has a `node_graph`.

namespace ferry::detail {

/// The offsets of a node type's slots.
class slot_offsets {
 public:
  slot_offsets(const layout& type, geometry in) : size_(type.slots.size()) {
    for (std::size_t s = 0; s != size_; ++s) offsets_[s] = type.slots[s].offset[in];
  }

  std::size_t size() const { return size_; }
  const std::uint64_t* begin() const { return offsets_.data(); }
  const std::uint64_t* end() const { return begin() + size_; }

  /// Asks for the slots of a node, which may be null.
  FERRY_INLINE void prefetch(const std::byte* node) const {
    prefetch_at(node, offsets_[0]);
    prefetch_at(node, offsets_[size_ - 1]);
  }

 private:
  std::size_t size_;
  std::array<std::uint64_t, most_leaf_slots> offsets_;
};

/// Where nodes lie in the arena, once they are placed.
class node_offsets {
 public:
  explicit node_offsets(const table& records)
      : seeds_(records.nodes->seed_offsets),
        size_(records.nodes->type->size[records.arena_geometry]),
        base_(records.nodes->place.start - records.nodes->rest().first * size_) {}

  /// Null's is meaningless.
  FERRY_INLINE std::uint64_t operator[](std::uint64_t node) const {
    if (node - 1 < seeds_.size()) [[unlikely]]
      return seeds_[node - 1];
    return base_ + node * size_;
  }

 private:
  std::span<const std::uint64_t> seeds_;
  std::uint64_t size_;
  std::uint64_t base_;
};

/// Calls `visit(part)` on parts that cover some nodes, on many threads if they are worth it.
void share_nodes(const table& records, wave nodes, function_ref<void(wave)> visit);

/// Calls `visit(column)` on parts of some nodes that lie side by side in the arena.
template <class Visit>
FERRY_INLINE void for_each_column(const node_graph& graph, wave nodes, std::uint32_t longest,
                                  Visit visit) {
  for (std::uint32_t first = nodes.first; first != nodes.last;) {
    const std::uint32_t count =
        first < graph.rest().first ? 1 : std::min(longest, nodes.last - first);
    visit(wave{first, first + count});
    first += count;
  }
}

/// Asks for the plain members of the nodes that follow a column, which may be anywhere.
template <bool ForWriting>
FERRY_INLINE void prefetch_members(const node_graph& graph, wave column) {
  const std::span<const run> runs = graph.type->runs;
  if (runs.empty()) return;
  const std::uint64_t first = runs.front().offset[host_geometry];
  const std::uint64_t last = runs.back().offset[host_geometry] + runs.back().size - 1;
  for (const std::byte* const later :
       std::span(&graph.addresses[column.first + node_graph::lookahead / 2],
                 column.last - column.first)) {
    prefetch_at<ForWriting>(later, first);
    prefetch_at<ForWriting>(later, last);
  }
}

/// Whether every node's slots on the host still lead where they did. The slots that lead to the
/// seeds must have been checked. A node is read only after a slot that leads to it has passed.
bool nodes_are_unchanged(const table& records);

/// Appends the records that a placed table's nodes stand for to `out`, which has all the others.
void spell_out_nodes(const table& records, table& out);

}  // namespace ferry::detail
