#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/ferry/inspect_file.h"

namespace ferry::tool {

/// The bytes of an arena that one member takes, in all objects of its type together.
struct share {
  std::string member;  ///< "Point.xyz", or something in brackets for bytes of no member.
  std::uint64_t bytes;
};

/// The shares, largest first. They add up to the arena's size. A member's share is its own bytes
/// and those that it leads to, as far as the next described type. Shared memory counts once.
std::vector<share> shares_of(const saved_file& file);

}  // namespace ferry::tool
