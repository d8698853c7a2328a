#pragma once

#include <ferry/layout/host_containers.h>
#include <ferry/layout/host_maps.h>
#include <ferry/layout/host_pointers.h>
#include <ferry/layout/reflect.h>
#include <ferry/layout/reflect_structs.h>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

// The layouts of pointers, containers and alternatives: each is one slot.

namespace ferry::detail {

template <class Pointer>
constexpr storage storage_of() {
  if constexpr (kind_is<Pointer, kind::unique_pointer>) {
    return storage::unique;
  } else if constexpr (kind_is<Pointer, kind::shared_pointer>) {
    return storage::shared;
  } else {
    return kind_is<Pointer, kind::weak_pointer> ? storage::weak : storage::raw;
  }
}

template <class Pointer, class Alternative, class Source, class Environment>
constexpr site pointer_site() {
  using target =
      std::conditional_t<std::is_void_v<Alternative>, std::byte, std::remove_cv_t<Alternative>>;
  using below = source_below<Pointer, Source, step::block>;
  site result = site_for<Source>(storage_of<Pointer>(), find_layout<target, below, Environment>(),
                                 pointer_operations<Pointer, target>());
  if (result.shape == shape::unstated) result.shape = shape::one;
  result.read_only = std::is_const_v<held<Pointer>>;
  result.polymorphic = has_derived_list<std::remove_cv_t<held<Pointer>>>;
  result.is_void = std::is_void_v<Alternative>;
  result.starts_with_address =
      sizeof(Pointer) == sizeof(void*) || kind_is<Pointer, kind::shared_pointer>;
  if constexpr (kind_is<Pointer, kind::unique_pointer>) {
    if (!transferable<Pointer>) result.storage = storage::raw;
    result.pinned = !transferable<Pointer>;
  }
  return result;
}

template <class Pointer, class Alternative, class Source, class Environment>
  requires requires { typename Alternative::ferry_owned; }
constexpr site pointer_site() {
  using target = typename Alternative::ferry_owned;
  site result = pointer_site<Pointer, target, Source, Environment>();
  result.storage = storage::unique;
  result.host.make = [](std::uint64_t) -> void* { return new target(); };
  result.host.destroy = [](void* object) { delete static_cast<target*>(object); };
  return result;
}

template <class Pointer, class Flat, class Source, class Environment, class... Alternatives>
const layout& reflect_alternatives(type_list<Alternatives...>) {
  static_assert(sizeof...(Alternatives) < 256, "ferry: a pointer has at most 255 target types");
  static constexpr outline shape = outline_of<Pointer, Flat>();
  static constexpr site sites[] = {pointer_site<Pointer, Alternatives, Source, Environment>()...};
  return slot_layout(shape, "link", sites);
}

template <class Pointer, class Rule>
constexpr auto alternatives_of() {
  using target = std::remove_cv_t<held<Pointer>>;
  if constexpr (has_derived_list<target>) {
    static_assert(Rule::kind != shape::array && Rule::kind != shape::into,
                  "ferry: a pointer to a polymorphic class leads to one object; use ferry::one");
    return derived_list<target>{};
  } else if constexpr (!std::is_void_v<target>) {
    return type_list<target>{};
  } else if constexpr (std::is_same_v<typename Rule::targets, type_list<>>) {
    static_assert(Rule::kind != shape::one,
                  "ferry: say what a void* points at with ferry::one.as<Types...>(tag)");
    return type_list<std::byte>{};
  } else {
    return typename Rule::targets{};
  }
}

template <class Pointer, class Flat, class Source, class Environment>
const layout& reflect_pointer() {
  using rule = typename Source::rule;
  static_assert(passes_through<rule> || !kind_is<Pointer, kind::raw_pointer>,
                "ferry: a raw pointer needs a rule; write (name, ferry::array(count)), or "
                "ferry::one, c_string, into, opaque or skip");
  static_assert(rule::kind == shape::array || !to_array<Pointer>,
                "ferry: a smart pointer to an array needs (name, ferry::array(count))");
  static_assert(rule::kind != shape::c_string || std::is_integral_v<held<Pointer>>,
                "ferry: ferry::c_string is for pointers to characters");
  return reflect_alternatives<Pointer, Flat, Source, Environment>(alternatives_of<Pointer, rule>());
}

/// A container evaluates its rule only if the rule is about it, and not about its elements.
template <class Source>
constexpr site container_site(storage how, layout_finder target, const host_operations& host) {
  using own = std::conditional_t<passes_through<typename Source::rule>, no_source, Source>;
  site result = site_for<own>(how, target, host);
  result.shape = shape::unstated;
  return result;
}

template <class Span, class Flat, class Source, class Environment>
const layout& reflect_span() {
  using below = source_below<Span, Source, step::block>;
  site only = container_site<Source>(storage::span, find_layout<held<Span>, below, Environment>(),
                                     span_operations<Span>());
  only.read_only = std::is_const_v<held<Span>>;
  if constexpr (kind_is<Span, kind::span>) only.fixed_size = Span::extent != std::dynamic_extent;
  return slot_layout(outline_of<Span, Flat>(), kind_is<Span, kind::span> ? "span" : "string_view",
                     {&only, 1});
}

/// An element of a gathered container: a pointer on the host, the value itself in an arena.
template <class Flat, layout_finder Value>
const layout& node_layout() {
  static constexpr site only = site_for<no_source>(storage::node, Value, {});
  static const layout& result = slot_layout(outline_of<const void*, Flat>(), "node", {&only, 1});
  return result;
}

template <class C, class Flat, class Source, class Environment>
const layout& reflect_sequence() {
  using below = source_below<C, Source, step::block>;
  constexpr bool has_nodes = !contiguous<C> && !bit_container<C>;
  constexpr layout_finder element =
      find_layout<held<C>, std::conditional_t<has_nodes, source_inside<below>, below>,
                  Environment>();
  site only = container_site<Source>(contiguous<C> ? storage::sequence : storage::gathered, element,
                                     sequence_operations<C>());
  if constexpr (has_nodes) only.find_target = node_layout<typename Flat::value_type, element>;
  only.moves_to_shrink = !requires(C& c) { c.get_allocator(); };
  only.copies_to_grow = contiguous<C> && !movable_without_fail<held<C>>;
  only.terminated = kind_is<C, kind::string>;
  only.is_compact = Source::rule::kind == shape::compact;
  if constexpr (has_nodes && std::is_trivially_copyable_v<held<C>> && !std::is_const_v<held<C>> &&
                std::is_same_v<typename Flat::value_type, held<C>>) {
    site values = only;
    values.find_target = element;
    values.host = sequence_operations<C, true>();
    only.by_value = &enrol({&values, 1});
  }
  const char* const name = only.is_compact ? "compact_vector" : "vector";
  return slot_layout(outline_of<C, Flat>(), only.terminated ? "string" : name, {&only, 1});
}

template <class Map, class FlatEntry, class Source, class Environment>
const layout& entry_layout() {
  if constexpr (has_mapped_type<Map>) {
    using entry = typename Map::value_type;
    static const layout& result = reflect_tuple<entry, FlatEntry, Source, Environment, true>(
        held<entry>{}, std::make_index_sequence<2>{});
    return result;
  } else {
    return find_layout<typename Map::key_type, no_source, Environment>()();
  }
}

template <class Map, class Flat, class Source, class Environment>
const layout& reflect_map() {
  using key = typename Map::key_type;
  static_assert(
      requires(const key& a) { a < a; } && !pointer_like<key>,
      "ferry: kernels find keys by their order; give the key type an operator<, and do "
      "not use a pointer as a key");
  using entry = std::remove_const_t<typename Flat::value_type>;
  using below = source_inside<source_below<Map, Source, step::block>>;
  site only = container_site<Source>(
      storage::gathered, node_layout<entry, entry_layout<Map, entry, below, Environment>>,
      map_operations<Map, entry>());
  only.keyed = true;
  only.has_values = has_mapped_type<Map>;
  return slot_layout(outline_of<Map, Flat>(), has_mapped_type<Map> ? "map" : "set", {&only, 1});
}

template <class Choice, class Flat, class Source, class Environment, class... Values,
          std::size_t... Index>
const layout& reflect_choice(type_list<Values...>, std::index_sequence<Index...>) {
  static_assert(sizeof...(Values) < 256, "ferry: a variant has at most 255 alternatives");
  using below = source_below<Choice, Source, step::block>;
  constexpr auto alternative = [](layout_finder value, const host_operations& host) {
    site result = container_site<Source>(storage::choice, value, host);
    result.optional = kind_is<Choice, kind::optional>;
    result.payload = alignof(Flat);
    return result;
  };
  static constexpr site sites[] = {alternative(find_layout<Values, below, Environment>(),
                                               choice_operations<Choice, Values, Index>())...};
  return slot_layout(outline_of<Choice, Flat>(),
                     kind_is<Choice, kind::optional> ? "optional" : "variant", sites);
}

template <class T, class Flat, class Source, class Environment>
const layout& reflect_when() {
  static_assert(std::is_trivially_copyable_v<T>,
                "ferry: ferry::when is for members of C unions; use std::variant for this type");
  using below = std::conditional_t<has_inner<typename Source::rule>::value,
                                   element_source<Source, step::block, false>, no_source>;
  static constexpr site only =
      site_for<Source>(storage::when, find_layout<T, below, Environment>(), {});
  return slot_layout(outline_of<T, Flat>(), "when", {&only, 1});
}

}  // namespace ferry::detail
