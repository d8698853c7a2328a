#pragma once

#include <ferry/describe/left_out.h>
#include <ferry/layout/flat.h>
#include <ferry/layout/layout.h>
#include <ferry/layout/offsets.h>
#include <ferry/layout/rule_source.h>
#include <ferry/layout/shared_state.h>
#include <ferry/layout/site.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

// What the builders of layouts share. `layout_of` itself is in layout_of.h.

namespace ferry::detail {

using layout_finder = const layout& (*)();

template <class T, class Source, class Environment>
const layout& layout_of();

/// Whether a member that was left out is sure to be a compile error.
template <class T>
constexpr bool is_listed_in_full() {
  if constexpr (!std::is_aggregate_v<T> || !std::is_trivially_default_constructible_v<T>) {
    return false;
  } else if constexpr (described<T>) {
    return requires { T{}; } && !lists_inherited<T>(entries_of<T>{});
  } else {
    return true;
  }
}

template <class T, class Flat>
constexpr outline outline_of() {
  static_assert(alignof(Flat) <= max_alignment, "ferry: alignments above 4096 are not supported");
  return {&type_identity_tag<T>,
          {sizeof(T), sizeof(Flat)},
          {alignof(T), alignof(Flat)},
          may_share_state<T>(),
          is_listed_in_full<T>()};
}

template <class T>
constexpr bool reads_parent();

template <class... Bases>
constexpr bool any_reads_parent(type_list<Bases...>) {
  return (reads_parent<Bases>() || ...);
}

template <class T>
constexpr bool reads_parent() {
  if constexpr (described<T>) {
    return (names_of(entries_of<T>{}) & names_parent) != 0 || any_reads_parent(bases_of<T>{});
  } else {
    return false;
  }
}

/// The layout of `T`. It drops what `T` cannot depend on, so that equal layouts are one object.
template <class T, class Source, class Environment>
constexpr layout_finder find_layout() {
  using bare = std::remove_cv_t<T>;
  constexpr shape rule = Source::rule::kind;
  // NOLINTNEXTLINE(bugprone-branch-clone): this comes first so that the type is not looked into.
  if constexpr (rule == shape::skip || rule == shape::opaque || rule == shape::when) {
    return layout_of<bare, Source, Environment>;
  } else if constexpr (kind_is<bare, kind::described>) {
    using holder = std::conditional_t<reads_parent<bare>(), typename Environment::holder, void>;
    return layout_of<bare, no_source, typename Environment::template held_by<holder>>;
  } else if constexpr (std::is_void_v<held<bare>> && !pointer_like<bare>) {
    return layout_of<bare, no_source, no_environment>;
  } else if constexpr (std::is_arithmetic_v<held<bare>>) {
    return layout_of<bare, Source, no_environment>;
  } else {
    return layout_of<bare, Source, Environment>;
  }
}

template <class T>
const layout& plain_layout() {
  return find_layout<T, no_source, no_environment>()();
}

/// The parts of a site that come from its rule.
template <class Source>
constexpr site site_for(storage how, layout_finder target, const host_operations& host) {
  site result{.storage = how,
              .shape = Source::rule::kind,
              .travels = Source::rule::travels,
              .names = Source::names,
              .rule_varies = Source::varies,
              .reads_index = Source::reads_index,
              .find_target = target,
              .host = host};
  if constexpr (!Source::is_blank()) result.evaluate = evaluate<Source>;
  return result;
}

/// A layout that is one slot.
const layout& slot_layout(const outline& outline, const char* name,
                          std::span<const site> alternatives);

/// A layout whose fields lie at the addresses given, in an object at `start`.
struct found_member {
  layout_finder type;
  const void* address;
};
const layout& aggregate_layout(const outline& outline, const void* start,
                               std::initializer_list<found_member> members);

/// A member of a described type. It is constant data, which compiles faster than code would.
struct member_recipe {
  layout_finder type;
  stored_measure offset;
  direction travels;
  bool is_const;
};

struct described_member {
  layout_finder type;
  measure offset;
  bool is_const = false;
};
const layout& described_layout(const outline& outline, const char* name, const entry_text* texts,
                               std::initializer_list<described_member> bases,
                               std::span<const member_recipe> members);
const layout& tuple_layout(const outline& outline, const char* name,
                           std::initializer_list<described_member> parts);

}  // namespace ferry::detail
