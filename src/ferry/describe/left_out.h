#pragma once

#include <ferry/describe/description.h>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

// Finds what a description leaves out of an aggregate, by counting initialisers. The macro counts
// with `{}`. This serves where a member refuses that, or where entries and initialisers do not pair
// off: the members of an anonymous union take one between them, and so do those of a base.

namespace ferry::detail {

/// Initialises one member of any type, or one element of a C array.
template <std::size_t Position = 0>
struct any_member {
  template <class Member>
  operator Member() const&&;
  template <class Member>
  operator Member&() const&;
};

template <class T, std::size_t... Position>
constexpr bool takes_initialisers(std::index_sequence<Position...>) {
  return requires { T{any_member<Position>{}...}; };
}

/// A `T` that needs several more initialisers refuses just one more.
template <class T, std::size_t Count, std::size_t... More>
constexpr bool takes_more_than(std::index_sequence<More...>) {
  return (takes_initialisers<T>(std::make_index_sequence<Count + 1 + More>{}) || ...);
}

/// Gives members their addresses, with no constructor run.
template <class T>
union unmade {
  constexpr unmade() : nothing() {}
  constexpr ~unmade() {}  // NOLINT(modernize-use-equals-default): that would be deleted.

  char nothing;
  T object;
};

/// What an entry stands for in an aggregate. Those with the same place are initialised together.
struct listed_part {
  const volatile void* place = nullptr;
  std::size_t initialisers = 0;
};

template <class Base>
inline constexpr char place_of_base = 0;

template <class T, class Base>
constexpr listed_part part_for_base() {
  if (std::is_same_v<Base, T> || !std::is_base_of_v<Base, T>) return {};
  return {&place_of_base<Base>, 1};
}

template <class Member>
inline constexpr std::size_t initialisers_of = 1;

template <class Element, std::size_t Size>
inline constexpr std::size_t initialisers_of<Element[Size]> = Size * initialisers_of<Element>;

template <class T, class Entry, class Member = member_type<Entry>>
constexpr listed_part part_for_entry(const unmade<T>& memory) {
  if constexpr (!std::is_same_v<owner_of<Entry>, T>) {
    return part_for_base<T, owner_of<Entry>>();
  } else if constexpr (std::is_empty_v<Member> || std::is_function_v<Member>) {
    return {nullptr, 1};  // An empty member may share its address with any other.
  } else {
    return {std::addressof(memory.object.*Entry::pointer), initialisers_of<Member>};
  }
}

struct listed_parts {
  std::size_t initialisers = 0;
  bool share_places = false;
};

template <class T, class... Bases, class... Entries>
constexpr listed_parts count_parts(type_list<Bases...>, type_list<Entries...>) {
  [[maybe_unused]] const unmade<T> memory;
  listed_part all[] = {{}, part_for_base<T, Bases>()..., part_for_entry<T, Entries>(memory)...};
  listed_parts result;
  for (listed_part& next : all) {
    for (listed_part* earlier = all; next.place != nullptr && earlier != &next; ++earlier) {
      if (earlier->place != next.place) continue;
      earlier->initialisers = 1;
      next = {};
      result.share_places = true;
    }
  }
  for (const listed_part& next : all) result.initialisers += next.initialisers;
  return result;
}

/// `BracesFit` says that `T` takes a `{}` for each entry, so that the macro has seen its end.
template <class T, class Description, bool BracesFit>
constexpr bool leaves_out_of() {
  constexpr std::size_t most_initialisers = 1024;  // More are slow to compile.
  constexpr std::size_t largest = 64 << 10;        // nvcc refuses huge objects in constants.
  if constexpr (std::is_aggregate_v<T> && sizeof(T) <= largest) {
    constexpr listed_parts listed =
        count_parts<T>(typename Description::bases{}, typename Description::list{});
    if constexpr ((!BracesFit || listed.share_places) && listed.initialisers <= most_initialisers)
      return takes_more_than<T, listed.initialisers>(std::make_index_sequence<8>{});
  }
  return false;
}

/// Whether a description of `T` names members of a base one by one.
template <class T, class... Entries>
constexpr bool lists_inherited(type_list<Entries...>) {
  return !(std::is_same_v<owner_of<Entries>, T> && ...);
}

template <class T, class Description, bool BracesFit, class... Entries>
constexpr bool leaves_out(type_list<Entries...>) {
  if constexpr (lists_inherited<T>(type_list<Entries...>{})) {
    return (leaves_out_of<T, Description, false>() || ... ||
            leaves_out_of<owner_of<Entries>, Description, false>());
  } else {
    return leaves_out_of<T, Description, BracesFit>();
  }
}

}  // namespace ferry::detail
