#pragma once

#include <ferry/describe/aggregate.h>
#include <ferry/describe/container.h>
#include <ferry/describe/description.h>

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

// Sorts host types into the kinds that Ferry treats alike.

// NOLINTBEGIN(readability-identifier-naming): CUDA's names, declared so that no header is needed.
struct dim3;
struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;
// NOLINTEND(readability-identifier-naming)

namespace ferry::detail {

enum class kind {
  unknown,
  scalar,
  bytes,      ///< Holds no pointer, and is not looked into.
  aggregate,  ///< Has no description.
  described,
  c_array,
  std_array,
  pair,
  tuple,
  complex,
  stood_in,  ///< Bytes whose flat type is a stand-in.
  optional,
  variant,
  raw_pointer,
  unique_pointer,
  shared_pointer,
  weak_pointer,
  span,
  string_view,
  string,
  sequence,
  map,
};

template <class T, class... Types>
concept one_of = (std::is_same_v<T, Types> || ...);

template <class T>
concept eigen_matrix = std::is_same_v<typename T::PlainObject, T> && T::MaxSizeAtCompileTime > 0 &&
                       T::SizeAtCompileTime > 0;

template <class T>
concept eigen_fixed_size =
    eigen_matrix<T> ||
    (eigen_matrix<typename T::Coefficients> && sizeof(T) == sizeof(typename T::Coefficients)) ||
    (eigen_matrix<typename T::MatrixType> && requires { T::HDim; });

template <class T>
concept glm_type = std::is_arithmetic_v<typename T::value_type> && requires {
  typename T::length_type;
  T::length();
};

template <class T>
concept complex_number =
    std::is_floating_point_v<typename T::value_type> &&
    sizeof(T) == 2 * sizeof(typename T::value_type) && requires(T z) { z.real(z.imag()); };

template <class T>
concept cuda_array =
    std::is_aggregate_v<T> && tuple_like<T> && std::is_arithmetic_v<typename T::value_type> &&
    sizeof(T) == std::tuple_size_v<T> * sizeof(typename T::value_type);

template <class T>
concept known_plain =
    one_of<T, dim3, __half, __half2, __nv_bfloat16, __nv_bfloat162> || std::is_empty_v<T> ||
    eigen_fixed_size<T> || glm_type<T> || complex_number<T> || cuda_array<T>;

template <class T>
constexpr kind kind_by_properties() {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    return kind::scalar;
  } else if constexpr (!std::is_class_v<T> && !std::is_union_v<T>) {
    return kind::unknown;
  } else if constexpr (described<T>) {
    return kind::described;
  } else if constexpr (has_stand_in<T>) {
    return kind::stood_in;
  } else if constexpr (declared_plain<T>) {
    return kind::bytes;
  } else if constexpr (adapted<T>) {
    return requires(T& text) { text.c_str(); } ? kind::string : kind::sequence;
  } else if constexpr (requires {
                         typename T::key_type;
                         typename T::node_type;
                       }) {
    return kind::map;
  } else if constexpr (known_plain<T>) {
    // Kernels can use CUDA's own complex types, which are aligned to their size, as they are.
    return complex_number<T> && alignof(T) < sizeof(T) ? kind::complex : kind::bytes;
  } else {
    return inspectable<T> ? kind::aggregate : kind::unknown;
  }
}

/// A type's kind, and what it holds.
template <kind Kind, class Element = void, std::size_t Size = 0>
struct traits_of_kind {
  static constexpr kind value = Kind;
  static constexpr std::size_t size = Size;
  using element = Element;
};

// clang-format off
template <class T> struct traits : traits_of_kind<kind_by_properties<T>()> {};
template <class T> struct traits<T*> : traits_of_kind<kind::raw_pointer, T> {};
template <class T, std::size_t N> struct traits<T[N]> : traits_of_kind<kind::c_array, T, N> {};
template <class T, std::size_t N> struct traits<std::array<T, N>> : traits_of_kind<kind::std_array, T, N> {};
template <class A, class B> struct traits<std::pair<A, B>> : traits_of_kind<kind::pair, type_list<A, B>> {};
template <class... T> struct traits<std::tuple<T...>> : traits_of_kind<kind::tuple, type_list<T...>> {};
template <class... T> struct traits<std::variant<T...>> : traits_of_kind<kind::variant, type_list<T...>> {};
template <class T> struct traits<std::optional<T>> : traits_of_kind<kind::optional, T> {};
template <class T, class D> struct traits<std::unique_ptr<T, D>> : traits_of_kind<kind::unique_pointer, std::remove_extent_t<T>> {};
template <class T> struct traits<std::shared_ptr<T>> : traits_of_kind<kind::shared_pointer, std::remove_extent_t<T>> {};
template <class T> struct traits<std::weak_ptr<T>> : traits_of_kind<kind::weak_pointer, std::remove_extent_t<T>> {};
template <class T, std::size_t N> struct traits<std::span<T, N>> : traits_of_kind<kind::span, T> {};
template <class C, class T> struct traits<std::basic_string_view<C, T>> : traits_of_kind<kind::string_view, const C> {};
// clang-format on

template <class T>
inline constexpr kind kind_of = traits<std::remove_cv_t<T>>::value;

template <class T, kind... Kinds>
concept kind_is = ((kind_of<T> == Kinds) || ...);

template <class T>
concept pointer_like =
    kind_is<T, kind::raw_pointer, kind::unique_pointer, kind::shared_pointer, kind::weak_pointer>;

template <class T>
constexpr auto held_type() {
  if constexpr (kind_is<T, kind::string, kind::sequence>) {
    return std::type_identity<element_of<T>>{};
  } else if constexpr (kind_is<T, kind::map>) {
    return std::type_identity<typename T::value_type>{};
  } else {
    return std::type_identity<typename traits<T>::element>{};
  }
}

/// The element or target of a container or pointer, or the list of a tuple's or variant's types.
template <class T>
using held = typename decltype(held_type<std::remove_cv_t<T>>())::type;

template <class From, class To>
using with_const_of = std::conditional_t<std::is_const_v<From>, const To, To>;

/// Identifies a type by an address, without RTTI.
template <class T>
inline char type_identity_tag = 0;

}  // namespace ferry::detail
