#pragma once

#include <ferry/pack/mirror.h>
#include <ferry/walk/table.h>

#include <span>

namespace ferry::detail {

/// Without pointers, everything goes where its container is, and the host's shape does not matter.
inline bool needs_homes(std::span<const root> roots) {
  return roots.size() != 1 || roots[0].type->has_pointers;
}

/// What a read-back in general works from.
struct reshaping {
  const table& arena;
  std::span<const root> roots;
  const table& host;                 ///< A walk of `roots`. It may be empty unless they need homes.
  std::span<const mirror> mirrored;  ///< The arena's shape when it last matched the host's.
  bool writes_all = false;           ///< Directions and constness are ignored.
};

/// Gives the host objects the arena's values, sizes and links. After an error they are as they
/// were. The tables may have graphs of nodes, but no leaves. With a graph it may also throw where
/// records would serve, and its error need not name the member.
void reshape(const reshaping& job);

}  // namespace ferry::detail
