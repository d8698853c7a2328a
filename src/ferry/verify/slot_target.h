#pragma once

#include <ferry/base/load.h>
#include <ferry/format/encoding.h>
#include <ferry/layout/rule_source.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

// What a glance knows of a slot from its type.

namespace ferry::detail {

/// A pointer or container that may come to one address and one count.
template <class T>
concept plain_slot =
    pointer_like<T> || kind_is<T, kind::span, kind::string_view, kind::string, kind::sequence>;

template <class T>
constexpr bool may_hold_bool();

template <class... Bases, class... Entries>
constexpr bool any_may_hold_bool(type_list<Bases...>, type_list<Entries...>) {
  return (may_hold_bool<Bases>() || ...) ||
         (may_hold_bool<std::remove_cv_t<readable<Entries>>>() || ...);
}

/// Whether one may lie inside a `T`. If so, its layout knows.
template <class T>
constexpr bool may_hold_bool() {
  if constexpr (kind_is<T, kind::described>) {
    return any_may_hold_bool(bases_of<T>{}, entries_of<T>{});
  } else {
    return std::is_same_v<T, bool> || !(std::is_arithmetic_v<T> || plain_slot<T>);
  }
}

/// What a slot in an arena says that it leads to. None of it is checked.
struct slot_target {
  /// The count of a slot that is at fault, or that kernels may grow.
  static constexpr std::uint64_t unusual = ~std::uint64_t{0};

  std::uintptr_t address;
  std::uint64_t count;
  std::uint64_t alignment = 1;  ///< What its rule asks for.
};

/// Reads the slot at `address`, whose host type is `T`.
template <class T, class Source>
FERRY_INLINE slot_target read_target([[maybe_unused]] auto& rules,
                                     [[maybe_unused]] known_position member,
                                     const std::byte* address) {
  const auto here = reinterpret_cast<std::uintptr_t>(address);
  const auto link = load<std::uint64_t>(address);
  slot_target found{here + link, link != null_offset ? 1U : 0U};
  if constexpr (Source::rule::kind == shape::compact) {
    found = {here + compact_word{link}.distance(), compact_word{link}.size()};
  } else if constexpr (!pointer_like<T>) {
    const size_word size{load<std::uint64_t>(address + sizeof(link))};
    found.count = size.growable() || size.refused() ? slot_target::unusual : size.wanted();
  } else if constexpr (!Source::is_blank()) {
    rules.begin_rule();
    Source::with(rules, member, [&](const auto& rule) FERRY_INLINE_LAMBDA {
      const rule_result says = result_of(rule.values);
      const bool is_absent = says.or_null && link == null_offset && says.count > 0;
      if (Source::rule::kind == shape::array && !is_absent) found.count = says.count;
      if (says.has_capacity || says.choice != 0 || !is_valid_alignment(says.alignment))
        found.count = slot_target::unusual;
      found.alignment = says.alignment;
    });
  }
  return found;
}

}  // namespace ferry::detail
