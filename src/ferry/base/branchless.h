#pragma once

#include <ferry/format/config.h>

#include <cstdint>

// For conditions that cannot be predicted, such as whether a tree's link is null.

namespace ferry::detail {

/// The bits of `yes` where `mask` has a one, and of `no` elsewhere.
FERRY_INLINE std::uint64_t blend(std::uint64_t mask, std::uint64_t yes, std::uint64_t no) {
  return no ^ ((yes ^ no) & mask);
}

/// `condition ? yes : no`.
FERRY_INLINE std::uint64_t choose(bool condition, std::uint64_t yes, std::uint64_t no) {
  return blend(-static_cast<std::uint64_t>(condition), yes, no);
}

/// All ones or all zeros, with the condition hidden from the compiler. That is slower than
/// `choose`, but GCC makes a branch of `choose` where knowing the condition would save it other
/// work.
FERRY_INLINE std::uint64_t mask_if(bool condition) {
  std::uint64_t mask = -static_cast<std::uint64_t>(condition);
  asm("" : "+r"(mask));
  return mask;
}

/// `a && b`.
FERRY_INLINE constexpr bool both(bool a, bool b) {
  return (static_cast<unsigned>(a) & static_cast<unsigned>(b)) != 0;
}

}  // namespace ferry::detail
