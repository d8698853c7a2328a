#pragma once

#include <ferry/layout/flat.h>
#include <ferry/layout/scope.h>
#include <ferry/layout/site.h>
#include <ferry/layout/view.h>

#include <cstddef>
#include <type_traits>

// A *source* is a type that says where a slot's rule comes from: `rule` is the rule's type, and
// `with(scope, position, use)` evaluates it and calls `use` on the result. That call comes while
// `self` and the others still live, because an inner rule may have captured them by reference.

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
  static constexpr bool is_blank() { return true; }
  static constexpr unsigned names = 0;
  static constexpr bool varies = false;
  static constexpr bool reads_index = false;
  static constexpr std::size_t level = 0;
};

/// Finds one of the objects that a rule may name.
template <unsigned Name, class Object>
struct finder {
  template <class Position = position>
  FERRY_FLATTENED static auto at([[maybe_unused]] scope* in, [[maybe_unused]] Position member) {
    if constexpr (Name == names_self) {
      return view_at<Object>(in->self(member));
    } else if constexpr (Name == names_parent) {
      return view_at<Object>(in->parent(member));
    } else if constexpr (Name == names_root) {
      return view_at<Object>(in->root(*member.in));
    } else if constexpr (Name == names_context) {
      return view_at<Object>(in->context());
    } else {
      return type_list<>{};
    }
  }
};

/// With a `Name` of 0 the rule does not name the object, and it is not looked up.
template <unsigned Name, class Object>
using named = finder<Name, std::conditional_t<Name != 0, Object, void>>;

constexpr bool has_no_numbers(const rule_values& values) {
  return values.count == 0 && values.choice == 0 && values.alignment == 1 && !values.has_capacity &&
         !values.or_null;
}

template <class Function>
concept gives_blank_rule = requires {
  typename std::enable_if_t<has_no_numbers(
      Function{}(type_list<>{}, type_list<>{}, type_list<>{}, type_list<>{}).values)>;
};

/// The rule written in an entry of T's description.
template <class T, class Entry, class Environment>
struct entry_source {
  static constexpr unsigned names = Entry::names;
  static constexpr bool varies = names != 0;
  static constexpr bool reads_index = false;
  static constexpr std::size_t level = 0;

  static_assert((names & names_parent) == 0 || !std::is_void_v<typename Environment::holder>,
                "ferry: a rule reads `parent`, but no described object holds this one; send its "
                "holder, or put the size in options{.context = ...}");
  static_assert((names & names_context) == 0 || !std::is_void_v<typename Environment::context>,
                "ferry: a rule reads `context`; pass ferry::options{.context = ...}");
  static_assert((names & names_root) == 0 || !std::is_void_v<typename Environment::root>,
                "ferry: a rule reads `root`, which a native vector or span lacks; use `context`");

  using self = named<names & names_self, T>;
  using parent = named<names & names_parent, typename Environment::holder>;
  using root = named<names & names_root, typename Environment::root>;
  using context = named<names & names_context, typename Environment::context>;

  using rule =
      decltype(typename Entry::function{}(self::at(nullptr, {}), parent::at(nullptr, {}),
                                          root::at(nullptr, {}), context::at(nullptr, {})));

  /// Whether the rule is a constant with no numbers in it, as `ferry::one` is.
  static constexpr bool is_blank() {
    if constexpr (names == 0 && rule::kind != shape::array && rule::kind != shape::when)
      return gives_blank_rule<typename Entry::function>;
    return false;
  }

  template <class Position, class Use>
  [[gnu::flatten]] FERRY_FLATTENED static void with(scope& in, Position at, const Use& use) {
    use(typename Entry::function{}(self::at(&in, at), parent::at(&in, at), root::at(&in, at),
                                   context::at(&in, at)));
  }
};

template <class T, class Entry, class Environment>
using source_of =
    std::conditional_t<Entry::has_rule, entry_source<T, Entry, Environment>, no_source>;

/// Where an element lies, relative to the member that `Outer` is the rule of.
enum class step { same_place, fixed_array, block };

/// The rule of an element: `Outer`'s own if it passes through, or else its inner one.
template <class Outer, step Step, bool Through>
struct element_source {
  using rule = std::conditional_t<Through, typename Outer::rule, inner_rule<typename Outer::rule>>;
  static constexpr bool is_blank() { return Through && Outer::is_blank(); }
  static constexpr unsigned names = Outer::names;
  static constexpr bool reads_index =
      Step == step::block ? !(Through || requires { Outer::rule::inner_type::kind; })
                          : Outer::reads_index;
  static constexpr bool varies = Outer::varies || reads_index;
  static constexpr std::size_t level =
      Step == step::block ? 0 : Outer::level + (Step == step::fixed_array ? 1 : 0);

  template <class Use>
  static void with(scope& in, position at, const Use& use) {
    const position outer = Step == step::block ? in.outer(*at.in) : at;
    if constexpr (Through) {
      Outer::with(in, outer, use);
    } else {
      std::int64_t index = 0;
      if constexpr (Step == step::fixed_array) index = at.at->indexes[Outer::level];
      if constexpr (Step == step::block) index = at.in->index;
      Outer::with(in, outer, [&](const typename Outer::rule& around) {
        use(rule_for_element(around.inner, index));
      });
    }
  }
};

template <class Rule>
using has_inner = std::negation<std::is_same<typename Rule::inner_type, no_inner>>;

/// The source for what a `T` holds or points at.
template <class T, class Source, step Step, class Rule = typename Source::rule,
          bool Through = (passes_through<Rule> && !pointer_like<T>)>
using source_below =
    std::conditional_t<std::disjunction_v<std::bool_constant<Through>, has_inner<Rule>>,
                       element_source<Source, Step, Through>, no_source>;

/// `Source` itself, as seen from inside a block that its slot leads to.
template <class Source>
using source_inside = std::conditional_t<std::is_same_v<Source, no_source>, no_source,
                                         element_source<Source, step::block, true>>;

/// Throws if a computation overflowed.
FERRY_INLINE rule_result result_of(const rule_values& values) {
  return {values.count.value(),  values.capacity.value(),
          values.choice.value(), values.alignment.value(),
          values.array,          values.has_capacity,
          values.or_null};
}

struct store_result {
  template <class Rule>
  FERRY_INLINE void operator()(const Rule& rule) const {
    last = result_of(rule.values);
    *out.counts++ = last.count;
    if (last.has_capacity) *out.capacities++ = last.capacity;
    out.any_alignment |= last.alignment;
    out.every_alignment &= last.alignment;
    out.all_may_be_null &= last.or_null;
  }

  rule_results& out;
  rule_result& last;
};

/// It copies field by field, because a copy of a whole struct goes through the stack and stalls.
template <class Source>
[[gnu::flatten]] void evaluate(scope& in, const strided& elements, const slot& member,
                               rule_results& out) {
  rule_results all{out.counts, out.capacities};
  rule_result last;
  elements.each([&](const frame& element) FERRY_INLINE_LAMBDA {
    Source::with(in, position{&element, &member}, store_result{all, last});
  });
  out.counts = all.counts;
  out.capacities = all.capacities;
  out.any_alignment = all.any_alignment;
  out.every_alignment = all.every_alignment;
  out.all_may_be_null = all.all_may_be_null;
  if (rule_result* const result = out.last) {
    result->count = last.count;
    result->capacity = last.capacity;
    result->choice = last.choice;
    result->alignment = last.alignment;
    result->array = last.array;
    result->has_capacity = last.has_capacity;
    result->or_null = last.or_null;
  }
}

}  // namespace ferry::detail
