#pragma once

#include <ferry/pack/links.h>
#include <ferry/walk/leaves.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Calls `visit(at, word)` with each link and size that a column's rows hold in an arena. The rows
/// are of `type` and start at `offset`, from which `at` counts.
template <class Visit>
FERRY_INLINE void for_each_word(const leaf_column& found, const layout& type, geometry in,
                                std::uint64_t offset, const link_encoder link, Visit visit) {
  const std::size_t size = found.size();
  const std::size_t slots = found.kinds().size();
  const std::uint64_t step = type.size[in];
  for (std::size_t s = 0; s != slots; ++s) {
    const auto each = [&](auto word_at, std::uint64_t at) FERRY_INLINE_LAMBDA {
#pragma GCC unroll 4
      for (std::size_t i = s; i < size; i += slots, at += step) visit(at, word_at(i, offset + at));
    };
    const std::uint64_t first = type.slots[s].offset[in];
    if (found.has_empty_leaves()) {
      each([&, leaves = found.leaves()](std::size_t i, std::uint64_t at)
               FERRY_INLINE_LAMBDA { return link(at, found.offset(i), leaves[i].address()); },
           first);
    } else {
      each([&](std::size_t i, std::uint64_t at)
               FERRY_INLINE_LAMBDA { return link(at, found.offset(i)); },
           first);
    }
    if (type.slots[s].site->shape != shape::unstated) continue;
    each(
        [&, grows = found.kinds()[s].model.has(block::growable)](
            std::size_t i, std::uint64_t) FERRY_INLINE_LAMBDA {
          const auto [count, spare] = found.sizes(i);
          return (grows ? size_word::growing(count, count + spare) : size_word::fixed(count)).bits;
        },
        first + sizeof(std::int64_t));
  }
}

}  // namespace ferry::detail
