#pragma once

#include <ferry/describe/kind.h>

#include <type_traits>
#include <utility>

// Which host objects read-back may make on several threads at once.

namespace ferry::detail {

/// Makes a `T`, and does not destroy it.
template <class T>
union left_standing {
  constexpr left_standing() : value() {}
  constexpr ~left_standing() {}  // NOLINT(modernize-use-equals-default): that would be deleted.

  char nothing;
  T value;
};

/// What the compiler can make touches nothing else.
template <class T>
concept made_quietly =
    std::is_trivially_default_constructible_v<T> || !std::is_default_constructible_v<T> ||
    requires { typename std::bool_constant<(left_standing<T>(), true)>; };

/// An allocator with state, such as a memory resource, may serve many containers. A class's own
/// constructors, member initialisers and `operator new` may do anything.
template <class T>
constexpr bool may_share_state() {
  if constexpr (requires(T& c) { c.get_allocator(); }) {
    using allocator = decltype(std::declval<T&>().get_allocator());
    return !std::is_empty_v<allocator>;
  } else if constexpr (requires { T::operator new(sizeof(T)); }) {
    return true;
  } else if constexpr (kind_is<T, kind::described, kind::aggregate, kind::bytes>) {
    return (!std::is_aggregate_v<T> && !std::is_trivially_copyable_v<T>) || !made_quietly<T>;
  } else {
    return kind_is<T, kind::sequence, kind::string>;
  }
}

}  // namespace ferry::detail
