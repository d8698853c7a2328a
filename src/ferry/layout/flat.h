#pragma once

#include <ferry/describe/kind.h>
#include <ferry/flat/array.h>
#include <ferry/flat/compact_vector.h>
#include <ferry/flat/complex.h>
#include <ferry/flat/link.h>
#include <ferry/flat/map.h>
#include <ferry/flat/optional.h>
#include <ferry/flat/span.h>
#include <ferry/flat/string.h>
#include <ferry/flat/tuple.h>
#include <ferry/flat/variant.h>
#include <ferry/flat/vector.h>
#include <ferry/layout/agreement.h>
#include <ferry/layout/view.h>

#include <cstddef>
#include <type_traits>

// Maps a host type and its rule to the type that lies in an arena.

namespace ferry {

template <class T>
struct flat_struct;

namespace detail {

/// What remains of a member with `ferry::skip`.
struct skipped {};

/// Stands for a rule that names `parent`, `root` or `context`, whose type depends on where the
/// object is held. A flat type cannot, so such a rule is taken to make links.
struct linking_rule : no_rule {};

template <class Entry, unsigned Name, class Object>
using argument = std::conditional_t<(Entry::names & Name) != 0, Object, type_list<>>;

template <class T, class Entry>
constexpr auto own_rule_type() {
  if constexpr (!Entry::has_rule) {
    return std::type_identity<no_rule>{};
  } else if constexpr ((Entry::names & ~names_self) != 0) {
    return std::type_identity<linking_rule>{};
  } else {
    using self = argument<Entry, names_self, struct_view<T>>;
    return std::type_identity<decltype(typename Entry::function{}(
        std::declval<const self&>(), type_list<>{}, type_list<>{}, type_list<>{}))>{};
  }
}

/// The type of an entry's rule, as far as T alone decides it.
template <class T, class Entry>
using own_rule = typename decltype(own_rule_type<T, Entry>())::type;

/// Whether a container hands this rule on to its elements, which are pointers.
template <class Rule>
inline constexpr bool passes_through = Rule::kind == shape::array || Rule::kind == shape::one ||
                                       Rule::kind == shape::c_string || Rule::kind == shape::into;

/// The rule for what a `T` holds or points at.
template <class T, class Rule>
using rule_below = std::conditional_t<std::is_same_v<Rule, linking_rule> ||
                                          (passes_through<Rule> && !pointer_like<T>),
                                      Rule, inner_rule<Rule>>;

template <class T>
constexpr bool holds_no_pointer();

template <class... Types>
constexpr bool all_hold_no_pointer(type_list<Types...>) {
  return (holds_no_pointer<std::remove_cv_t<Types>>() && ...);
}

template <class T, class Rule>
constexpr auto flat_type();

template <class T, class Rule = no_rule>
using flat_with = typename decltype(flat_type<std::remove_cv_t<T>, Rule>())::type;

/// Keeps the constness of a target, which says whether kernels may write to it.
template <class T, class Rule>
using flat_target = with_const_of<T, flat_with<T, Rule>>;

/// Whether a member is its own flat type. Never follows a pointer, so that types may be recursive.
template <class T, class Rule>
constexpr bool keeps_its_type() {
  if constexpr (Rule::kind == shape::opaque) {
    return true;
  } else if constexpr (Rule::kind == shape::skip || Rule::kind == shape::when ||
                       Rule::kind == shape::compact || std::is_same_v<Rule, linking_rule>) {
    return false;
  } else if constexpr (kind_is<T, kind::c_array>) {
    return keeps_its_type<std::remove_cv_t<held<T>>, rule_below<T, Rule>>();
  } else if constexpr (kind_is<T, kind::described>) {
    return std::is_same_v<flat_with<T>, T>;
  } else {
    return kind_is<T, kind::scalar, kind::bytes, kind::aggregate>;
  }
}

template <class T, class... Bases, class... Entries>
constexpr bool is_own_flat_type(type_list<Bases...>, type_list<Entries...>) {
  return std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T> &&
         (keeps_its_type<Bases, no_rule>() && ...) &&
         (keeps_its_type<std::remove_cv_t<member_type<Entries>>, own_rule<T, Entries>>() && ...);
}

template <class T>
constexpr bool holds_no_pointer() {
  if constexpr (kind_is<T, kind::c_array, kind::std_array>) {
    return holds_no_pointer<std::remove_cv_t<held<T>>>();
  } else if constexpr (kind_is<T, kind::pair>) {
    return all_hold_no_pointer(held<T>{});
  } else if constexpr (kind_is<T, kind::aggregate>) {
    return all_hold_no_pointer(member_types<T>{});
  } else {
    return kind_is<T, kind::complex, kind::stood_in> || keeps_its_type<T, no_rule>();
  }
}

template <template <class...> class Flat, class Rule, class... Types>
auto flat_list(type_list<Types...>) -> std::type_identity<Flat<flat_with<Types, Rule>...>>;

template <class Base, class... Derived>
auto flat_derived(type_list<Derived...>)
    -> std::type_identity<derived_link<with_const_of<Base, flat_with<Derived>>...>>;

template <class Target, class Rule>
constexpr auto flat_pointer() {
  using bare = std::remove_cv_t<Target>;
  static_assert(!std::is_function_v<Target>,
                "ferry: a host function cannot be called on a GPU; give the function pointer "
                "ferry::skip, or ferry::opaque if it holds a device function");
  if constexpr (std::is_void_v<Target> || std::is_function_v<Target>) {
    return std::type_identity<link<with_const_of<Target, void>>>{};
  } else if constexpr (has_derived_list<bare>) {
    return decltype(flat_derived<Target>(derived_list<bare>{})){};
  } else {
    static_assert(!std::is_polymorphic_v<bare> || std::is_final_v<bare>,
                  "ferry: a pointer to a polymorphic class may point at a derived one; list them "
                  "all with FERRY_DERIVED(Base, Derived...)");
    return std::type_identity<link<flat_target<Target, Rule>>>{};
  }
}

template <class T, class Below>
constexpr auto flat_container() {
  using element = held<T>;
  if constexpr (kind_is<T, kind::c_array>) {
    return std::type_identity<flat_with<element, Below>[traits<T>::size]> {};
  } else if constexpr (kind_is<T, kind::std_array>) {
    return std::type_identity<flat_array<flat_with<element, Below>, traits<T>::size>>{};
  } else if constexpr (kind_is<T, kind::pair>) {
    return decltype(flat_list<flat_pair, Below>(element{})){};
  } else if constexpr (kind_is<T, kind::tuple>) {
    return decltype(flat_list<flat_tuple, Below>(element{})){};
  } else if constexpr (kind_is<T, kind::variant>) {
    return decltype(flat_list<flat_variant, Below>(element{})){};
  } else if constexpr (kind_is<T, kind::optional>) {
    return std::type_identity<flat_optional<flat_with<element, Below>>>{};
  } else if constexpr (kind_is<T, kind::span>) {
    return std::type_identity<flat_span<flat_target<element, Below>>>{};
  } else if constexpr (kind_is<T, kind::string, kind::string_view>) {
    return std::type_identity<flat_string<element>>{};
  } else if constexpr (kind_is<T, kind::sequence>) {
    return std::type_identity<flat_vector<flat_with<element, Below>>>{};
  } else if constexpr (requires { typename T::mapped_type; }) {
    return std::type_identity<
        flat_map<flat_with<typename T::key_type>, flat_with<typename T::mapped_type, Below>>>{};
  } else {
    return std::type_identity<flat_set<flat_with<typename T::key_type>>>{};
  }
}

template <class T, class Rule>
constexpr auto flat_type() {
  if constexpr (Rule::kind == shape::skip) {
    return std::type_identity<skipped>{};
  } else if constexpr (Rule::kind == shape::when) {
    return flat_type<T, inner_rule<Rule>>();
  } else if constexpr (Rule::kind == shape::opaque) {
    static_assert(std::is_trivially_copyable_v<T>,
                  "ferry: ferry::opaque is for bits that can be copied; use ferry::skip");
    return std::type_identity<T>{};
  } else if constexpr (Rule::kind == shape::compact) {
    static_assert(kind_is<T, kind::sequence>,
                  "ferry: ferry::compact is for a vector, deque or list; for those inside a "
                  "container, write ferry::each(ferry::compact)");
    return std::type_identity<compact_vector<flat_with<held<T>>>>{};
  } else if constexpr (kind_is<T, kind::unknown>) {
    static_assert(never<T>,
                  "ferry: cannot see inside this type; describe it with FERRY_DESCRIBE, or write "
                  "FERRY_PLAIN(T) if it holds no host pointer");
    return std::type_identity<T>{};
  } else if constexpr (kind_is<T, kind::scalar>) {
    return std::type_identity<T>{};
  } else if constexpr (kind_is<T, kind::bytes, kind::aggregate>) {
    static_assert(holds_no_pointer<T>(),
                  "ferry: this struct holds a pointer, a container or a union; describe it with "
                  "FERRY_DESCRIBE");
    return noted<T, T>{};
  } else if constexpr (kind_is<T, kind::described>) {
    return noted<T, std::conditional_t<is_own_flat_type<T>(bases_of<T>{}, entries_of<T>{}), T,
                                       flat_struct<T>>>{};
  } else if constexpr (kind_is<T, kind::complex>) {
    return std::type_identity<flat_complex<typename T::value_type>>{};
  } else if constexpr (kind_is<T, kind::stood_in>) {
    using stand_in = decltype(ferry_stand_in(tag<T>{}));
    static_assert(sizeof(stand_in) == sizeof(T));
    return std::type_identity<stand_in>{};
  } else if constexpr (pointer_like<T>) {
    return flat_pointer<held<T>, rule_below<T, Rule>>();
  } else {
    return flat_container<T, rule_below<T, Rule>>();
  }
}

template <class T, class Bases = bases_of<T>>
struct flat_map_of;

template <class T, class... Bases>
struct flat_map_of<T, type_list<Bases...>> {
  using bases = inherit<flat_with<Bases>...>;

  template <std::uint64_t Key>
  using member = flat_with<member_type<entry_named<T, Key>>, own_rule<T, entry_named<T, Key>>>;
};

template <class T>
using flat_members = members_of<T, flat_map_of<T>>;

}  // namespace detail

/// `T` as it lies in an arena: a struct with the same member names. A type that holds no pointer
/// is its own flat type.
template <class T>
using flat = detail::with_const_of<T, detail::flat_with<T>>;

/// The flat type of a described `T` that holds pointers. Write it as `flat<T>`.
template <class T>
struct alignas(detail::largest(alignof(T), alignof(typename detail::flat_members<T>::type)))
    flat_struct : detail::flat_members<T>::type {
  FERRY_HD friend void swap(flat_struct& a, flat_struct& b) noexcept {
    detail::swap_by_assignment(a, b);
  }
};

}  // namespace ferry
