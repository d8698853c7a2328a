#pragma once

#include <ferry/format/config.h>
#include <ferry/walk/table.h>

#include <cstdint>
#include <span>

// The records that a table's nodes start from: see node_graph.h.

namespace ferry::detail {

/// Whether a walk leaves a record's slots for last, because it is a node that something points at.
FERRY_INLINE bool is_seed(const table& records, const block& record) {
  const layout& type = record.type();
  return type.is_node && record.state == state::placed && record.count == 1 &&
         record.site().shape == shape::one &&
         record.alignment() == type.alignment[records.arena_geometry];
}

raw_vector<std::uint32_t> list_seeds(const table& records);

/// Whether all that these seeds lead to is of one type and travels one way, as a graph requires.
bool can_be_one_graph(const table& records, std::span<const std::uint32_t> seeds);

/// Gives the table a graph that has only these seeds so far.
void start_graph(table& records, raw_vector<std::uint32_t> seeds);

/// Tells the graph where its seeds have been placed.
void place_seeds(table& records);

}  // namespace ferry::detail
