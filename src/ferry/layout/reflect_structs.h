#pragma once

#include <ferry/layout/reflect.h>

#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

// The layouts of scalars, and of types whose parts lie inside them.

namespace ferry::detail {

template <class Number>
constexpr char family_of() {
  if (std::is_floating_point_v<Number>) return 'f';
  if (one_of<Number, char, wchar_t>) return 'c';
  return std::is_signed_v<Number> ? 'i' : 'u';
}

template <class T, class Number = T>
const layout& reflect_scalar() {
  [[maybe_unused]] constexpr outline outline = outline_of<T, T>();
  if constexpr (std::is_enum_v<Number>) {
    return reflect_scalar<T, std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<Number, bool>) {
    return layout_builder(outline, form::scalar, "bool").all_bools().finish();
  } else {
    return layout_builder(outline, form::scalar, scalar_name(family_of<Number>(), sizeof(T)))
        .all_bytes()
        .finish();
  }
}

template <class T, class Flat>
const layout& reflect_bytes() {
  layout_builder builder(outline_of<T, Flat>(), form::bytes, "bytes");
  return (std::is_empty_v<T> ? builder : builder.all_bytes()).finish();
}

/// Zeroed memory in which to find where a `T`'s members lie.
template <class T>
struct alignas(T) specimen {
  T& object() { return *reinterpret_cast<T*>(bytes); }
  std::byte bytes[sizeof(T)];
};

template <class T, class... Members>
constexpr bool is_packed(type_list<Members...>) {
  return ((alignof(Members) > alignof(T)) || ...);
}

template <class T>
const layout& reflect_aggregate() {
  if constexpr (is_packed<T>(member_types<T>{})) return reflect_bytes<T, T>();
  const auto memory = std::make_unique<specimen<T>>();
  const auto build = [&]<class... Members>(const Members&... members) {
    return &aggregate_layout(outline_of<T, T>(), memory.get(),
                             {{plain_layout<Members>, std::addressof(members)}...});
  };
  return *with_members(memory->object(), build, count_of<member_count<T>()>{});
}

template <class T, class Entry, std::size_t Index, class Environment>
constexpr member_recipe reflect_member() {
  using member = member_type<Entry>;
  using source = source_of<T, Entry, Environment>;
  using rule = typename source::rule;
  static_assert(!std::is_function_v<member>, "ferry: a description lists data members only");
  static_assert(!(passes_through<rule> || rule::kind == shape::each) ||
                    !kind_is<member, kind::scalar, kind::bytes, kind::aggregate, kind::described>,
                "ferry: this rule is for pointers, and the member is not one; remove the rule");
  static_assert(
      std::is_same_v<flat_with<member, rule>, flat_with<member, own_rule<T, Entry>>>,
      "ferry: a rule that reads parent, root or context cannot contain opaque, skip or compact");
  return {find_layout<member, source, typename Environment::template held_by<T>>(),
          offsets_in<T>::of[Index], rule::travels,
          std::is_const_v<std::remove_all_extents_t<member>>};
}

template <class T, class Environment, class... Bases, class... Entries, std::size_t... Index>
const layout& reflect_described(type_list<Bases...>, type_list<Entries...>,
                                std::index_sequence<Index...>) {
  static constexpr struct {
    outline shape = outline_of<T, flat_with<T>>();
    decltype(description_of<T>()) description = description_of<T>();
    member_recipe members[sizeof...(Entries) + 1] = {
        reflect_member<T, Entries, Index, Environment>()...};
  } all;
  return described_layout(
      all.shape, all.description.name, all.description.texts,
      {{find_layout<Bases, no_source, Environment>(), base_offset<T, Bases>()}...},
      {all.members, sizeof...(Entries)});
}

/// A map's entry is an `Entry`: its key has no rule, and is written on read-back though const.
template <class T, class Flat, class Source, class Environment, bool Entry, class... Parts,
          std::size_t... Index>
const layout& reflect_tuple(type_list<Parts...>, std::index_sequence<Index...>) {
  return tuple_layout(
      outline_of<T, Flat>(), kind_is<T, kind::pair> ? "pair" : "tuple",
      {{find_layout<Parts, std::conditional_t<Entry && Index == 0, no_source, Source>,
                    Environment>(),
        {part_offset<Index, T>(), part_offset<Index, Flat>()},
        !Entry && std::is_const_v<Parts>}...});
}

template <class T, class Flat, class Source, class Environment>
const layout& reflect_array() {
  static_assert(Source::level < std::tuple_size_v<decltype(slot::indexes)>,
                "ferry: a rule reaches through at most 4 levels of fixed-size arrays");
  using below = source_below<T, Source, step::fixed_array>;
  return layout_builder(outline_of<T, Flat>(), form::elements, "array")
      .elements(find_layout<held<T>, below, Environment>()(), traits<T>::size, Source::level)
      .finish();
}

}  // namespace ferry::detail
