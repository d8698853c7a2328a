#pragma once

#include <ferry/layout/flat.h>
#include <ferry/layout/scope.h>
#include <ferry/layout/site.h>
#include <ferry/layout/view.h>

#include <cstddef>
#include <type_traits>

// A *source* is a type that says where a slot's rule comes from: `rule` is the rule's type, and
// `get(scope, position)` evaluates it.

namespace ferry::detail {

/// The types that `parent`, `root` and `context` have. One that is absent is void.
template <class Holder, class Root, class Context>
struct environment {
  using holder = Holder;
  using root = Root;
  using context = Context;

  template <class Other>
  using held_by = environment<Other, Root, Context>;
};

using no_environment = environment<void, void, void>;

struct no_source {
  using rule = no_rule;
  static constexpr unsigned names = 0;
  static constexpr bool varies = false;
  static constexpr std::size_t level = 0;
};

/// The rule written in an entry of T's description.
template <class T, class Entry, class Environment>
struct entry_source {
  static constexpr unsigned names = Entry::names;
  static constexpr bool varies = names != 0;
  static constexpr std::size_t level = 0;

  static_assert((names & names_parent) == 0 || !std::is_void_v<typename Environment::holder>,
                "ferry: a rule reads `parent`, but no described object holds this one; send its "
                "holder, or put the size in options{.context = ...}");
  static_assert((names & names_context) == 0 || !std::is_void_v<typename Environment::context>,
                "ferry: a rule reads `context`; pass ferry::options{.context = ...}");
  static_assert((names & names_root) == 0 || !std::is_void_v<typename Environment::root>,
                "ferry: a rule reads `root`, which a native vector or span lacks; use `context`");

  template <unsigned Name, class Object, class Find>
  FERRY_INLINE static auto object([[maybe_unused]] Find find) {
    if constexpr ((names & Name) != 0) {
      return view_at<Object>(find());
    } else {
      return type_list<>{};
    }
  }

  FERRY_INLINE static auto get(scope& in, position at) {
    return typename Entry::function{}(
        object<names_self, T>([&] { return in.self(at); }),
        object<names_parent, typename Environment::holder>([&] { return in.parent(at); }),
        object<names_root, typename Environment::root>([&] { return in.root(*at.in); }),
        object<names_context, typename Environment::context>([&] { return in.context(); }));
  }

  using rule = decltype(get(std::declval<scope&>(), {}));
};

template <class T, class Entry, class Environment>
using source_of = std::conditional_t<Entry::has_rule, entry_source<T, Entry, Environment>, no_source>;

/// Where an element lies, relative to the member that `Outer` is the rule of.
enum class step { same_place, fixed_array, block };

/// The rule of an element: `Outer`'s own if it passes through, or else its inner one.
template <class Outer, step Step, bool Through>
struct element_source {
  using rule = std::conditional_t<Through, typename Outer::rule, inner_rule<typename Outer::rule>>;
  static constexpr unsigned names = Outer::names;
  static constexpr bool varies = Outer::varies || !(Through || requires { Outer::rule::inner_type::kind; });
  static constexpr std::size_t level =
      Step == step::block ? 0 : Outer::level + (Step == step::fixed_array ? 1 : 0);

  static rule get(scope& in, position at) {
    const auto outer = Outer::get(in, Step == step::block ? in.outer(*at.in) : at);
    if constexpr (Through) {
      return outer;
    } else if constexpr (Step == step::fixed_array) {
      return rule_for_element(outer.inner, at.at->indexes[Outer::level]);
    } else {
      return rule_for_element(outer.inner, Step == step::block ? at.in->index : 0);
    }
  }
};

template <class Rule>
using has_inner = std::negation<std::is_same<typename Rule::inner_type, no_inner>>;

/// The source for what a `T` holds or points at.
template <class T, class Source, step Step, class Rule = typename Source::rule,
          bool Through = (passes_through<Rule> && !pointer_like<T>)>
using source_below = std::conditional_t<std::disjunction_v<std::bool_constant<Through>, has_inner<Rule>>,
                                        element_source<Source, Step, Through>, no_source>;

/// `Source` itself, as seen from inside a block that its slot leads to.
template <class Source>
using source_inside = std::conditional_t<std::is_same_v<Source, no_source>, no_source,
                                         element_source<Source, step::block, true>>;

template <class Source>
void evaluate(scope& in, std::span<const frame> elements, const slot& member, rule_result* out) {
  for (const frame& element : elements) {
    const rule_values values = Source::get(in, {&element, &member}).values;
    *out++ = {values.count.value(), values.capacity.value(), values.choice.value(),
              values.alignment.value(), values.array, values.has_capacity, values.or_null};
  }
}

}  // namespace ferry::detail
