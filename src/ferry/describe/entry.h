#pragma once

#include <ferry/describe/rules.h>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

// What the macros of a description expand to.

/// Every `tag` derives from this, so that lookup also finds descriptions at global scope.
struct ferry_global_scope {};

namespace ferry::detail {

template <class T>
struct tag : ferry_global_scope {};

/// FNV-1a. It names members at compile time, and is the format's type fingerprint.
constexpr std::uint64_t key_of(std::string_view text, std::uint64_t hash = 0xcbf2'9ce4'8422'2325) {
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100'0000'01b3;
  return hash;
}

/// The objects that a rule may read, as bits.
enum rule_name : std::uint8_t {
  names_self = 1,
  names_parent = 2,
  names_root = 4,
  names_context = 8
};

constexpr bool in_identifier(char c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/// Which of them the text of a rule names. Only those are looked up when it is evaluated.
constexpr unsigned names_in(std::string_view text) {
  unsigned names = 0;
  bool is_member = false;
  for (std::size_t i = 0; i < text.size();) {
    std::size_t end = i;
    while (end < text.size() && in_identifier(text[end])) ++end;
    const std::string_view word = is_member ? "" : text.substr(i, end - i);
    if (word == "self") names |= names_self;
    if (word == "parent") names |= names_parent;
    if (word == "root") names |= names_root;
    if (word == "context") names |= names_context;
    if (text[i] != ' ')
      is_member = text[i] == '.' || (text[i] == '>' && i > 0 && text[i - 1] == '-');
    i = end > i ? end : i + 1;
  }
  return names;
}

/// Whether a member is a raw pointer to data, or a C array of them.
template <class Member, class Element = std::remove_all_extents_t<Member>>
inline constexpr bool is_data_pointer =
    std::is_pointer_v<Element> && !std::is_function_v<std::remove_pointer_t<Element>>;

struct entry_text {
  const char* name;
  const char* rule;
};

/// One described member. `Function` evaluates its rule, and is `int` if it has none.
template <std::uint64_t Key, auto Pointer, unsigned Names, class Function>
struct entry {
  static constexpr std::uint64_t key = Key;
  static constexpr auto pointer = Pointer;
  static constexpr unsigned names = Names;
  static constexpr bool has_rule = !std::is_same_v<Function, int>;
  using function = Function;

  entry_text text;
};

template <std::uint64_t Key, auto Pointer, unsigned Names, class Function>
constexpr entry<Key, Pointer, Names, Function> make_entry(const char* name, const char* rule,
                                                          Function) {
  return {{name, rule}};
}

/// A description: its base classes, its members, and their text.
template <class Bases, class... Entries>
struct entries {
  using bases = Bases;
  using list = type_list<Entries...>;

  static constexpr std::size_t size = sizeof...(Entries);

  const char* name;
  entry_text texts[sizeof...(Entries) + 1];
};

template <class... Bases, class... Entries, class Base>
constexpr entries<type_list<Bases..., Base>, Entries...> operator+(
    const entries<type_list<Bases...>, Entries...>& so_far, base_entry<Base>) {
  entries<type_list<Bases..., Base>, Entries...> result{so_far.name, {}};
  for (std::size_t i = 0; i != sizeof...(Entries); ++i) result.texts[i] = so_far.texts[i];
  return result;
}

template <class Bases, class... Entries, class Entry>
  requires requires { Entry::key; }
constexpr auto operator+(const entries<Bases, Entries...>& so_far, const Entry& next) {
  entries<Bases, Entries..., Entry> result{so_far.name, {}};
  for (std::size_t i = 0; i != sizeof...(Entries); ++i) result.texts[i] = so_far.texts[i];
  result.texts[sizeof...(Entries)] = next.text;
  return result;
}

template <class... Entries>
constexpr auto make_entries(const char* name, const Entries&... all) {
  if constexpr ((requires { Entries::key; } && ...)) {
    return entries<type_list<>, Entries...>{name, {all.text...}};
  } else {
    return (entries<type_list<>>{name, {}} + ... + all);
  }
}

/// A struct that a description declared, and pointers to its members in the order of the entries.
template <class Struct, auto... Pointers>
struct members {
  using type = Struct;
};

}  // namespace ferry::detail
