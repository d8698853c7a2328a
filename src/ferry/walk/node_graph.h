#pragma once

#include <ferry/base/memory.h>
#include <ferry/layout/layout.h>
#include <ferry/walk/sheet.h>

#include <cstddef>
#include <cstdint>
#include <vector>

// A *node* is a struct whose slots all point at one more of its kind, as in a list, a tree or a
// DAG. A walk leaves those until last, and can then keep 8 bytes for each and 4 for each slot, in
// place of a 40-byte record for each slot.

namespace ferry::detail {

/// Where a walk looks for a node that several slots lead to.
enum class node_search : std::uint8_t {
  nowhere,
  nearby,  ///< While levels are narrow, only among the first and last few. Marks show any miss.
  everywhere,
};

/// Nodes of one type, numbered in breadth-first order. Number 0 stands for null. Then come the
/// *seeds*, which have records. The rest lie side by side in an arena.
struct node_graph {
  /// Passes may look this many nodes ahead, so the last address is followed by as many nulls.
  static constexpr std::uint32_t lookahead = 64;

  std::uint32_t size() const { return static_cast<std::uint32_t>(addresses.size()); }

  /// The nodes that are not seeds.
  wave rest() const { return {static_cast<std::uint32_t>(seeds.size() + 1), size()}; }

  /// How many slots all the nodes have.
  std::uint64_t slots() const { return (size() - 1) * type->slots.size(); }

  const layout* type = nullptr;
  raw_vector<const std::byte*> addresses;
  raw_vector<std::uint32_t> targets;  ///< At `node * slots + slot`.
  raw_vector<std::uint32_t> seeds;    ///< Their records.
  raw_vector<std::uint64_t> seed_offsets;
  std::vector<wave> waves;  ///< Nodes that earlier ones lead to, and that threads shared.
  std::uint8_t flow = 0;    ///< Of the rest.
  sheet_share place;        ///< Likewise.
};

}  // namespace ferry::detail
