#pragma once

#include <ferry/pack/mirror.h>
#include <ferry/walk/table.h>

#include <span>

namespace ferry::detail {

/// What a read-back in general works from.
struct reshaping {
  const table& arena;
  std::span<const root> roots;
  const table&
      host;  ///< A walk of `roots`. It may be empty if there is one, and it has no pointers.
  std::span<const mirror> mirrored;  ///< The arena's shape when it last matched the host's.
  bool writes_all = false;           ///< Directions and constness are ignored.
};

/// Gives the host objects the arena's values, sizes and links. After an error they are as they
/// were. The tables may have graphs of nodes, but no leaves. With a graph it may also throw where
/// records would serve, and its error need not name the member.
void reshape(const reshaping& job);

}  // namespace ferry::detail
