#pragma once

#include <ferry/pack/links.h>
#include <ferry/walk/leaves.h>

#include <cstddef>
#include <cstdint>

namespace ferry::detail {

/// Calls `visit(at, word)` with each link and size that a column's rows hold in an arena. The rows
/// are of `type` and start at `offset`, from which `at` counts. It skips the sizes of the slots
/// that have a bit in `unsized`.
template <class Visit>
FERRY_INLINE void for_each_word(const leaf_column& found, const layout& type, geometry in,
                                std::uint64_t offset, const link_encoder link, Visit visit,
                                unsigned unsized = 0) {
  const std::size_t size = found.size();
  const std::size_t slots = found.kinds().size();
  const std::uint64_t step = type.size[in];
  const leaf* const leaves = found.leaves();
  for (std::size_t s = 0; s != slots; ++s) {
    // Calls `word(leaf's index, offset)` for each row. The usual cases have loops of their own.
    const auto each = [&](std::uint64_t at, auto word) FERRY_INLINE_LAMBDA {
#pragma GCC unroll 4
      for (std::size_t i = s; i < size; i += slots, at += step) visit(at, word(i, offset + at));
    };
    const std::uint64_t link_at = type.slots[s].offset[in];
    const site& how = *type.slots[s].site;
    if (how.is_compact) {
      each(link_at, [&](auto i, auto at) {
        return compact_word::of(link(at, found.offset(i)), found.sizes(i).count).bits;
      });
    } else if (found.is_regular()) {
      each(link_at, [&](auto i, auto at) { return link(at, found.offset(i)); });
    } else {
      each(link_at, [&](auto i, auto at) { return link(at, found.offset(i), !found.is_null(i)); });
    }

    if (!how.has_second_word() || (unsized >> s & 1) != 0) continue;
    const std::uint64_t size_at = link_at + sizeof(std::int64_t);
    if (found.kinds()[s].model.has(block::growable)) {
      each(size_at, [&](auto i, auto) {
        const auto [count, spare] = found.sizes(i);
        return size_word::growing(count, count + spare).bits;
      });
    } else if (found.is_regular()) {
      each(size_at, [&](auto i, auto) { return size_word::fixed(leaves[i].count()).bits; });
    } else {
      each(size_at, [&](auto i, auto) { return size_word::fixed(found.sizes(i).count).bits; });
    }
  }
}

}  // namespace ferry::detail
