#pragma once

// What the generated descriptions of flatc's object-API types are made of.

#include <ferry/ferry.h>

#include <cstdint>

namespace ferry::detail {

template <std::int64_t Tag, class Object>
struct union_member {};

template <class... Members>
struct union_members;

template <std::int64_t... Tags, class... Objects>
struct union_members<union_member<Tags, Objects>...> {
  /// The rule of the `void*` in a flatc union. `NONE` has no target, and neither has a member that
  /// only a newer schema knows.
  static constexpr auto rule([[maybe_unused]] checked tag) {
    int position = 0;
    const bool known = ((++position, tag == Tags) || ...);
    return one.as<void, owned<Objects>...>(known ? position : 0);
  }
};

}  // namespace ferry::detail
