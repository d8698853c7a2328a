#pragma once

#include <ferry/describe/entry.h>
#include <ferry/describe/for_each.h>
#include <ferry/describe/left_out.h>
#include <ferry/describe/rules.h>

/// Describes a struct or class, at global scope or in the type's own namespace. An entry is `name`,
/// `(name, rule)`, `((name, name, ...), rule)` or `(ferry::base<Base>)`.
#define FERRY_DESCRIBE(Type, ...) \
  FERRY_DETAIL_DESCRIBE((), , (Type)__VA_OPT__(, ) __VA_ARGS__) static_assert(true)

/// Describes a template: `FERRY_DESCRIBE_TEMPLATE((class T), (Array<T>), entries...)`.
#define FERRY_DESCRIBE_TEMPLATE(parameters, type, ...)                                       \
  FERRY_DETAIL_DESCRIBE((FERRY_DETAIL_OPEN parameters, ), , type __VA_OPT__(, ) __VA_ARGS__) \
  static_assert(true)

/// Inside a class, lets a FERRY_DESCRIBE in the class's namespace name its private members. Given
/// entries, it is the description itself, which is the form for class templates.
#define FERRY_FRIEND(Type, ...)                                                \
  FERRY_DETAIL_FIRST(__VA_OPT__(FERRY_DETAIL_DESCRIBE, ) FERRY_DETAIL_DECLARE) \
  ((), friend, (Type)__VA_OPT__(, ) __VA_ARGS__) static_assert(true)

/// Declares that a union, or a class that cannot be inspected, holds no host pointer and may be
/// copied as bytes.
#define FERRY_PLAIN(...)                                                                          \
  [[maybe_unused]] constexpr bool ferry_plain(::ferry::detail::tag<__VA_ARGS__>) { return true; } \
  static_assert(true)

/// Lists every type that a pointer to the polymorphic `Base` may point at.
#define FERRY_DERIVED(Base, ...)                                                    \
  [[maybe_unused]] constexpr ::ferry::detail::type_list<__VA_ARGS__> ferry_derived( \
      ::ferry::detail::tag<Base>) {                                                 \
    return {};                                                                      \
  }                                                                                 \
  static_assert(true)

// A description is one function template, found by argument-dependent lookup and instantiated on
// first use. With a void FerryMap it returns the entries. Otherwise it declares a struct with the
// user's member names and FerryMap's member types: that is how both flat<T> and the `self` of
// rules get those names.

#define FERRY_DETAIL_SIGNATURE(parameters, specifier, type)                             \
  template <FERRY_DETAIL_OPEN parameters class FerrySelf, class FerryMap>               \
  specifier constexpr auto ferry_describe(::ferry::detail::tag<FERRY_DETAIL_OPEN type>, \
                                          FerrySelf*, FerryMap*)

#define FERRY_DETAIL_DECLARE(parameters, specifier, type) \
  FERRY_DETAIL_SIGNATURE(parameters, specifier, type);

// clang-format off
#define FERRY_DETAIL_DESCRIBE(parameters, specifier, type, ...)                               \
  FERRY_DETAIL_SIGNATURE(parameters, specifier, type) {                                       \
    if constexpr (::std::is_void_v<FerryMap>) {                                               \
      FERRY_DETAIL_PASS(FERRY_DETAIL_CHECK, __VA_ARGS__)                                      \
      __VA_OPT__(FERRY_DETAIL_E1(FERRY_DETAIL_HAS_RULE, FERRY_DETAIL_TEXT type, __VA_ARGS__)) \
      const auto ferry_entries = ::ferry::detail::make_entries(                               \
          FERRY_DETAIL_TEXT type FERRY_DETAIL_PASS(FERRY_DETAIL_ENTRY, __VA_ARGS__));         \
      FERRY_DETAIL_IS_WHOLE(FERRY_DETAIL_TEXT type, decltype(ferry_entries),                  \
                            FERRY_DETAIL_PASS(FERRY_DETAIL_COUNT, __VA_ARGS__))               \
      return ferry_entries;                                                                   \
    } else {                                                                                  \
      struct ferry_members : FerryMap::bases {                                                \
        FERRY_DETAIL_PASS(FERRY_DETAIL_MEMBER, __VA_ARGS__)                                   \
      };                                                                                      \
      return ::ferry::detail::members<                                                        \
          ferry_members FERRY_DETAIL_PASS(FERRY_DETAIL_POINTER, __VA_ARGS__)>{};              \
    }                                                                                         \
  }

// The last arguments are a `{},` for each entry.
#define FERRY_DETAIL_IS_WHOLE(type_name, Description, ...)                                    \
  if constexpr (::std::is_aggregate_v<FerrySelf>) {                                           \
    static_assert(                                                                            \
        !requires { FerrySelf{__VA_ARGS__{}}; } &&                                            \
        !requires { FerrySelf{__VA_ARGS__ ::ferry::detail::any_member<>{}}; } &&              \
        !::ferry::detail::leaves_out<FerrySelf, Description,                                  \
                                     requires { FerrySelf{__VA_ARGS__}; }>(                   \
            typename Description::list{}),                                                    \
        "ferry: the description of " type_name " leaves out a member or a base; list it, "    \
        "as (name, ferry::skip) if it stays on the host");                                    \
  }

// Layouts refuse every raw pointer that has no rule. For the usual case, this names the member too.
#define FERRY_DETAIL_HAS_RULE(type_name, x) \
  FERRY_DETAIL_IF_LIST(x, FERRY_DETAIL_NOTHING, FERRY_DETAIL_NO_POINTER)(type_name, x)
#define FERRY_DETAIL_NO_POINTER(type_name, name)                                              \
  static_assert(!::ferry::detail::is_data_pointer<decltype(FerrySelf::name)>,                 \
                "ferry: the raw pointer " type_name "::" #name " needs a rule; write (" #name \
                ", ferry::array(count)), or ferry::one, c_string, into, opaque or skip");

// Each pass has a form for a bare name, for a name with a rule, and for a base.
#define FERRY_DETAIL_CHECK_BARE(name)                                                         \
  static_assert(requires { &FerrySelf::name; },                                               \
                "ferry: cannot describe '" #name "': make a reference a pointer, put "        \
                "bit-fields in a FERRY_PLAIN struct, give a private member FERRY_FRIEND, or " \
                "check the name");
#define FERRY_DETAIL_CHECK_RULE(name, ...) FERRY_DETAIL_CHECK_BARE(name)
#define FERRY_DETAIL_CHECK_BASE(...)

#define FERRY_DETAIL_COUNT_BARE(...) {},
#define FERRY_DETAIL_COUNT_RULE(...) {},
#define FERRY_DETAIL_COUNT_BASE(...) {},

#define FERRY_DETAIL_ENTRY_BARE(name) \
  , ::ferry::detail::make_entry<::ferry::detail::key_of(#name), &FerrySelf::name, 0>(#name, "", 0)
#define FERRY_DETAIL_ENTRY_RULE(name, ...)                                                    \
  , ::ferry::detail::make_entry<::ferry::detail::key_of(#name), &FerrySelf::name,             \
                                ::ferry::detail::names_in(#__VA_ARGS__)>(                     \
        #name, #__VA_ARGS__,                                                                  \
        []([[maybe_unused]] const auto& self, [[maybe_unused]] const auto& parent,            \
           [[maybe_unused]] const auto& root, [[maybe_unused]] const auto& context) {         \
          return __VA_ARGS__;                                                                 \
        })
#define FERRY_DETAIL_ENTRY_BASE(...) , __VA_ARGS__

#define FERRY_DETAIL_MEMBER_BARE(name) \
  typename FerryMap::template member<::ferry::detail::key_of(#name)> name;
#define FERRY_DETAIL_MEMBER_RULE(name, ...) FERRY_DETAIL_MEMBER_BARE(name)
#define FERRY_DETAIL_MEMBER_BASE(...)

#define FERRY_DETAIL_POINTER_BARE(name) , &ferry_members::name
#define FERRY_DETAIL_POINTER_RULE(name, ...) FERRY_DETAIL_POINTER_BARE(name)
#define FERRY_DETAIL_POINTER_BASE(...)

// Sorts entries into those forms, and spreads a group's rule over its names.
#define FERRY_DETAIL_PASS(pass, ...) __VA_OPT__(FERRY_DETAIL_E1(FERRY_DETAIL_SORT, pass, __VA_ARGS__))
#define FERRY_DETAIL_SORT(pass, x) \
  FERRY_DETAIL_IF_LIST(x, FERRY_DETAIL_LIST, FERRY_DETAIL_BARE)(pass, x)
#define FERRY_DETAIL_BARE(pass, name) pass##_BARE(name)
#define FERRY_DETAIL_LIST(pass, x) FERRY_DETAIL_LIST_OPENED(pass, FERRY_DETAIL_OPEN x)
#define FERRY_DETAIL_LIST_OPENED(...) FERRY_DETAIL_LIST_SPLIT(__VA_ARGS__)
#define FERRY_DETAIL_LIST_SPLIT(pass, head, ...)                                              \
  FERRY_DETAIL_FIRST(__VA_OPT__(FERRY_DETAIL_IF_LIST(head, FERRY_DETAIL_GROUP, FERRY_DETAIL_RULE), ) \
                     FERRY_DETAIL_BASE)(pass, head, __VA_ARGS__)
#define FERRY_DETAIL_BASE(pass, base, ...) pass##_BASE(base)
#define FERRY_DETAIL_RULE(pass, name, ...) pass##_RULE(name, __VA_ARGS__)
#define FERRY_DETAIL_GROUP(pass, names, ...) \
  FERRY_DETAIL_GROUP_OPENED((pass, (__VA_ARGS__)), FERRY_DETAIL_OPEN names)
#define FERRY_DETAIL_GROUP_OPENED(...) FERRY_DETAIL_G1(FERRY_DETAIL_NAMED, __VA_ARGS__)
#define FERRY_DETAIL_NAMED(shared, name) FERRY_DETAIL_NAMED_OPENED(name, FERRY_DETAIL_OPEN shared)
#define FERRY_DETAIL_NAMED_OPENED(...) FERRY_DETAIL_NAMED_SPLIT(__VA_ARGS__)
#define FERRY_DETAIL_NAMED_SPLIT(name, pass, rule) FERRY_DETAIL_NAMED_RULE(pass, name, FERRY_DETAIL_OPEN rule)
#define FERRY_DETAIL_NAMED_RULE(...) FERRY_DETAIL_RULE(__VA_ARGS__)

#define FERRY_DETAIL_NOTHING(...)
#define FERRY_DETAIL_OPEN(...) __VA_ARGS__
#define FERRY_DETAIL_TEXT(...) #__VA_ARGS__
#define FERRY_DETAIL_FIRST(...) FERRY_DETAIL_FIRST_OF(__VA_ARGS__, )
#define FERRY_DETAIL_FIRST_OF(first, ...) first
#define FERRY_DETAIL_THIRD(...) FERRY_DETAIL_THIRD_OF(__VA_ARGS__, )
#define FERRY_DETAIL_THIRD_OF(first, second, third, ...) third
#define FERRY_DETAIL_COMMA(...) ,
#define FERRY_DETAIL_IF_LIST(x, yes, no) FERRY_DETAIL_THIRD(FERRY_DETAIL_COMMA x, yes, no)
// clang-format on
