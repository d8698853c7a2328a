#pragma once

#include <ferry/format/config.h>

#include <cstdint>

// For conditions that cannot be predicted, such as whether a tree's link is null.

namespace ferry::detail {

/// `condition ? yes : no`.
FERRY_INLINE std::uint64_t choose(bool condition, std::uint64_t yes, std::uint64_t no) {
  return no ^ ((yes ^ no) & -static_cast<std::uint64_t>(condition));
}

/// `a && b`.
FERRY_INLINE constexpr bool both(bool a, bool b) {
  return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0;
}

}  // namespace ferry::detail
