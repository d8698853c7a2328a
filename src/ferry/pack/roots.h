#pragma once

#include <ferry/describe/kind.h>
#include <ferry/layout/dynamic_type.h>
#include <ferry/layout/layout_of.h>
#include <ferry/pack/options.h>
#include <ferry/pack/plan.h>

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

// Erases the types of a caller's object and options.

namespace ferry::detail {

template <class Context>
using context_or_void = std::conditional_t<std::is_same_v<Context, none>, void, Context>;

/// `object` as the root of an arena of this type.
template <class T>
root root_at(const root_type& type, const T& object) {
  if constexpr (std::is_polymorphic_v<T>) check_not_sliced(typeid(T), typeid(object));
  return {.type = &type,
          .address = std::addressof(object),
          .is_view = kind_is<T, kind::span, kind::string_view>};
}

template <class Context, class T>
root root_of(const T& object) {
  static_assert(!std::is_pointer_v<T>,
                "ferry: pass the object, not a pointer to it; for an array, pass a std::span");
  return root_at(root_type_of<T, context_or_void<Context>>(), object);
}

/// Copies the members of a context, and leaves its padding zero.
std::vector<std::byte> context_bytes(const layout& type, const void* context);

template <class Context>
settings settings_of(const options<Context>& from) {
  settings result{.context = {}, .threads = from.threads, .spare = from.spare};
#ifndef __CUDA_ARCH__
  if constexpr (!std::is_same_v<Context, none>) {
    result.context = context_bytes(plain_layout<Context>(), &from.context);
  }
#endif
  return result;
}

}  // namespace ferry::detail
