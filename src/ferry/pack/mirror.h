#pragma once

#include <ferry/walk/table.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace ferry::detail {

/// A shape that an arena once had, and the roots whose host objects were last made to match it.
struct mirror {
  std::shared_ptr<const table> shape;
  std::vector<std::uint32_t> roots;
};

/// A shape, which must outlive the result, for all its roots.
mirror whole_mirror(const table& shape);

/// The same mirror, with records in place of its shape's graph, if that is a walk of an arena.
mirror spelled_out(mirror brief);

/// `history`, newest first, after a read-back of the roots that come back in `shape`.
std::vector<mirror> after_read_back(std::vector<mirror> history,
                                    std::shared_ptr<const table> shape);

}  // namespace ferry::detail
