#pragma once

#include <ferry/describe/checked.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace ferry {
namespace detail {

template <class... Types>
struct type_list {};

/// What a rule says a member is. `unstated` leaves that to the member's type.
enum class shape : std::uint8_t {
  unstated,
  array,
  one,
  c_string,
  into,
  opaque,
  skip,
  each,
  when,
  compact
};

/// Which ways data travels, as bits.
enum direction : std::uint8_t { stays = 0, sends = 1, returns = 2, both_ways = 3 };

/// The numbers in a rule, which may differ from one object to the next.
struct rule_values {
  checked count = 0;
  checked capacity = 0;
  checked choice = 0;
  checked alignment = 1;
  const std::byte* array = nullptr;  ///< The array that an `into` pointer belongs to.
  bool has_capacity = false;
  bool or_null = false;
};

struct no_inner {};

/// The value of a rule expression. Its type holds what is the same for every object.
template <shape Shape, class Inner = no_inner, direction Direction = both_ways,
          class Targets = type_list<>>
struct rule {
  static constexpr shape kind = Shape;
  static constexpr direction travels = Direction;
  using inner_type = Inner;
  using targets = Targets;

  rule_values values;
  Inner inner;

  /// Kernels may raise the count as far as `count`. Behind a pointer, the host buffer is that long.
  constexpr rule capacity(checked count) const {
    rule result = *this;
    result.values.capacity = count;
    result.values.has_capacity = true;
    return result;
  }

  /// The pointer may be null whatever the count.
  constexpr rule or_null() const {
    rule result = *this;
    result.values.or_null = true;
    return result;
  }

  /// The block's alignment: a power of two, up to 4096.
  constexpr rule align(checked bytes) const {
    rule result = *this;
    result.values.alignment = bytes;
    return result;
  }

  /// The target of a `void*` is the type at `choice` in `Types`. `void` stands for no target.
  template <class... Types>
  constexpr auto as(checked choice = 0) const {
    rule<Shape, Inner, Direction, type_list<Types...>> result{values, inner};
    result.values.choice = choice;
    return result;
  }

  /// As `ferry::in`, `ferry::out` and `ferry::scratch`.
  constexpr rule<Shape, Inner, sends, Targets> in() const { return {values, inner}; }
  constexpr rule<Shape, Inner, returns, Targets> out() const { return {values, inner}; }
  constexpr rule<Shape, Inner, stays, Targets> scratch() const { return {values, inner}; }
};

using no_rule = rule<shape::unstated>;

/// The rule for element `index`, from an inner rule or a function that gives one.
template <class Inner>
constexpr auto rule_for_element(const Inner& inner, [[maybe_unused]] const std::int64_t& index) {
  if constexpr (std::is_same_v<Inner, no_inner>) {
    return no_rule{};
  } else if constexpr (requires { Inner::kind; }) {
    return inner;
  } else {
    return inner(index);
  }
}

template <class Rule>
using inner_rule = decltype(rule_for_element(std::declval<const typename Rule::inner_type&>(), 0));

template <class Base>
struct base_entry {};

}  // namespace detail

/// Among the types of `one.as<...>`: the `void*` owns a `T` that `new` made, as a unique_ptr would.
template <class T>
struct owned {
  using ferry_owned = T;
};

/// A pointer to `count` elements. If they are pointers too, `inner` is each one's rule, or a
/// function of its index that gives one.
template <class Inner = detail::no_inner>
constexpr detail::rule<detail::shape::array, Inner> array(detail::checked count, Inner inner = {}) {
  return {{.count = count}, inner};
}

/// A container whose elements each have the rule `inner`, or the one that it gives for their index.
template <class Inner>
constexpr detail::rule<detail::shape::each, Inner> each(Inner inner) {
  return {{}, inner};
}

/// A vector that kernels may grow to `count` elements.
constexpr detail::no_rule capacity(detail::checked count) {
  return detail::no_rule{}.capacity(count);
}

/// A member of a union, which exists only while `active`. `inner` is its rule, if it needs one.
template <class Condition, class Inner = detail::no_inner>
constexpr detail::rule<detail::shape::when, Inner> when(const Condition& active, Inner inner = {}) {
  return {{.count = static_cast<bool>(active)}, inner};
}

/// An end or cursor pointer into the array of `member`, or null.
template <class Member>
detail::rule<detail::shape::into> into(const Member& member) {
  return {member.ferry_whole(), {}};
}

/// Null, or one object, which may be shared or lie inside another.
inline constexpr detail::rule<detail::shape::one> one{};

/// Null, or zero-terminated text.
inline constexpr detail::rule<detail::shape::c_string> c_string{};

/// A vector that kernels see as a `compact_vector`, which makes many short ones quicker to read.
inline constexpr detail::rule<detail::shape::compact> compact{};

/// Bits sent as they are: a device pointer, a handle.
inline constexpr detail::rule<detail::shape::opaque> opaque{};

/// Stays on the host, untouched by read-back.
inline constexpr detail::rule<detail::shape::skip> skip{};

/// Uploaded, and never read back. It covers all that is reached only through the member.
inline constexpr auto in = detail::no_rule{}.in();

/// Zero on the device to begin with, and read back. Sizes and links still go up.
inline constexpr auto out = detail::no_rule{}.out();

/// Zero on the device to begin with, and never read back.
inline constexpr auto scratch = detail::no_rule{}.scratch();

/// The entry `(ferry::base<Base>)` takes in the description of a base class.
template <class Base>
inline constexpr detail::base_entry<Base> base{};

}  // namespace ferry
