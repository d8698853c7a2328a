#pragma once

#include <ferry/describe/for_each.h>
#include <ferry/describe/rules.h>

#include <cstddef>
#include <type_traits>
#include <utility>

// Looks inside aggregates that have no description.

namespace ferry::detail {

/// Converts to the base classes of `T`, and to nothing else.
template <class T>
struct any_base {
  template <class Base>
    requires std::is_base_of_v<Base, T> && (!std::is_same_v<Base, T>)
  operator Base() const;
};

template <class T>
concept has_base = requires { T{any_base<T>{}}; };

template <std::size_t Count>
using count_of = std::integral_constant<std::size_t, Count>;

// For N up to 64, `has_members<T>(count_of<N>{})` is whether `T{{}, {}, ...}` compiles with N
// initialisers, and `with_members(object, f, count_of<N>{})` calls `f` with the N members.
// clang-format off
#define FERRY_DETAIL_BRACES(unused, name) {},
#define FERRY_DETAIL_BIND(count, ...)                                       \
  template <class T>                                                        \
  constexpr bool has_members(count_of<count>) {                             \
    return requires { T{FERRY_DETAIL_E1(FERRY_DETAIL_BRACES, , __VA_ARGS__)}; }; \
  }                                                                         \
  template <class T, class Function>                                        \
  auto with_members(const T& object, Function function, count_of<count>) {  \
    const auto& [__VA_ARGS__] = object;                                     \
    return function(__VA_ARGS__);                                           \
  }
#define FERRY_DETAIL_EIGHT(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7
#define FERRY_DETAIL_BIND_EIGHT(base, ...)                                            \
  FERRY_DETAIL_BIND(base + 1, a __VA_OPT__(, ) __VA_ARGS__)                           \
  FERRY_DETAIL_BIND(base + 2, a, b __VA_OPT__(, ) __VA_ARGS__)                        \
  FERRY_DETAIL_BIND(base + 3, a, b, c __VA_OPT__(, ) __VA_ARGS__)                     \
  FERRY_DETAIL_BIND(base + 4, a, b, c, d __VA_OPT__(, ) __VA_ARGS__)                  \
  FERRY_DETAIL_BIND(base + 5, a, b, c, d, e __VA_OPT__(, ) __VA_ARGS__)               \
  FERRY_DETAIL_BIND(base + 6, a, b, c, d, e, f __VA_OPT__(, ) __VA_ARGS__)            \
  FERRY_DETAIL_BIND(base + 7, a, b, c, d, e, f, g __VA_OPT__(, ) __VA_ARGS__)         \
  FERRY_DETAIL_BIND(base + 8, a, b, c, d, e, f, g, h __VA_OPT__(, ) __VA_ARGS__)
#define FERRY_DETAIL_SIXTEEN(p) FERRY_DETAIL_EIGHT(p##0), FERRY_DETAIL_EIGHT(p##1)
FERRY_DETAIL_BIND_EIGHT(0, )
FERRY_DETAIL_BIND_EIGHT(8, FERRY_DETAIL_EIGHT(p))
FERRY_DETAIL_BIND_EIGHT(16, FERRY_DETAIL_SIXTEEN(m))
FERRY_DETAIL_BIND_EIGHT(24, FERRY_DETAIL_SIXTEEN(m), FERRY_DETAIL_EIGHT(p))
FERRY_DETAIL_BIND_EIGHT(32, FERRY_DETAIL_SIXTEEN(m), FERRY_DETAIL_SIXTEEN(n))
FERRY_DETAIL_BIND_EIGHT(40, FERRY_DETAIL_SIXTEEN(m), FERRY_DETAIL_SIXTEEN(n), FERRY_DETAIL_EIGHT(p))
FERRY_DETAIL_BIND_EIGHT(48, FERRY_DETAIL_SIXTEEN(m), FERRY_DETAIL_SIXTEEN(n),
                        FERRY_DETAIL_SIXTEEN(o))
FERRY_DETAIL_BIND_EIGHT(56, FERRY_DETAIL_SIXTEEN(m), FERRY_DETAIL_SIXTEEN(n),
                        FERRY_DETAIL_SIXTEEN(o), FERRY_DETAIL_EIGHT(p))
// clang-format on

template <class T, std::size_t Count = 0>
constexpr std::size_t member_count() {
  if constexpr (requires { requires has_members<T>(count_of<Count + 1>{}); }) {
    return member_count<T, Count + 1>();
  } else {
    return Count;
  }
}

/// A reference member would pass for the value that it refers to. It rules out both of these.
template <class T>
concept without_references = std::is_standard_layout_v<T> || std::is_copy_assignable_v<T>;

#define FERRY_DETAIL_ALL_BRACES(...) FERRY_DETAIL_E1(FERRY_DETAIL_BRACES, , __VA_ARGS__)

template <class T>
concept too_many_members = requires {
  T{FERRY_DETAIL_ALL_BRACES(FERRY_DETAIL_SIXTEEN(a), FERRY_DETAIL_SIXTEEN(b),
                            FERRY_DETAIL_SIXTEEN(c), FERRY_DETAIL_SIXTEEN(d), e)};
};

template <class T>
concept tuple_like = requires { sizeof(std::tuple_size<T>); };

template <class T>
concept inspectable =
    std::is_class_v<T> && std::is_aggregate_v<T> && without_references<T> && !has_base<T> &&
    !tuple_like<T> && !too_many_members<T> && member_count<T>() > 0;

struct list_types {
  template <class... Members>
  type_list<Members...> operator()(const Members&...) const {
    return {};
  }
};

template <class T>
using member_types =
    decltype(with_members(std::declval<const T&>(), list_types{}, count_of<member_count<T>()>{}));

}  // namespace ferry::detail
