#pragma once

#include <ferry/pack/plan.h>
#include <ferry/pack/roots.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

// What batches and pipelines share: arenas with a root for each item.

namespace ferry::detail {

/// `item` as a root that read-back leaves alone if it is const.
template <class Context, class T>
root item_root(T& item) {
  root result = root_of<Context>(item);
  result.read_only = std::is_const_v<T>;
  return result;
}

/// A plan of `items` and then of one more root, the *index*, which lists each root's offset.
std::shared_ptr<const plan> plan_with_index(std::span<const root> items, settings options);

/// Where that list is, in an arena of such a plan.
const std::uint64_t* index_in(const std::byte* arena, const plan& from);

}  // namespace ferry::detail
