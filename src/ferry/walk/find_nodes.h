#pragma once

#include <ferry/layout/root_type.h>
#include <ferry/walk/footprint.h>
#include <ferry/walk/table.h>

#include <cstdint>
#include <span>
#include <vector>

namespace ferry::detail {

/// Whether all that these seeds lead to is of one type and travels one way, as a graph requires.
bool make_one_graph(const table& records, std::span<const std::uint32_t> seeds);

/// Gives the table the graph that these seeds lead to. With `may_repeat`, several slots may lead to
/// one node. All but the seeds are marked in `seen`, unless that is null. Returns false if it
/// stopped at a doubt.
bool find_nodes(table& records, const root_type& first, std::vector<std::uint32_t> seeds,
                bool may_repeat, footprint* seen);

}  // namespace ferry::detail
