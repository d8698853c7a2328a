#pragma once

#include <ferry/layout/flat.h>
#include <ferry/pack/roots.h>

#include <concepts>
#include <type_traits>
#include <utility>

namespace ferry::detail {

/// How a `T` is the root of a flat arena.
template <class T>
struct flat_mode {
  using root_type = flat<T>;

  template <class Context>
  static const detail::root_type& type() {
    static_assert(!std::is_pointer_v<T>,
                  "ferry: pass the object, not a pointer to it; for an array, pass a std::span");
    return root_type_of<T, context_or_void<Context>>();
  }

  static root at(const detail::root_type& type, const T& object) { return root_at(type, object); }
};

/// How a `T` is the root of a native arena: a vector or span stands for its elements.
template <class T>
struct native_mode : flat_mode<T> {
  using root_type = T;
};

template <class T>
  requires kind_is<T, kind::span, kind::sequence> && requires(T& range) { range.data(); }
struct native_mode<T> {
  using root_type = std::remove_pointer_t<decltype(std::declval<T&>().data())>;

  template <class Context>
  static const detail::root_type& type() {
    return root_type_of<std::remove_const_t<root_type>, context_or_void<Context>, void>();
  }

  static root at(const detail::root_type& type, const T& range) {
    return {&type, range.data(), range.size(), std::is_const_v<root_type>};
  }
};

/// What read-back may write to: a `T`, or a temporary span.
template <class Object, class T>
concept destination_for = std::same_as<Object, T&> ||
                          (kind_is<T, kind::span> && std::same_as<std::remove_cvref_t<Object>, T>);

}  // namespace ferry::detail
