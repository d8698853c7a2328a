#pragma once

#include <ferry/describe/checked.h>
#include <ferry/describe/kind.h>
#include <ferry/layout/scope.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

// What `self`, `parent`, `root` and `context` are in a rule: structs with the user's member names
// that read either geometry, with checked integers and bounded indexing.

namespace ferry::detail {

template <class T>
struct struct_view;
template <class T>
class array_view;
template <class T>
class link_view;

/// A member that rules cannot read.
struct unreadable {
  template <class T = void>
  operator checked() const {
    static_assert(
        never<T>,
        "ferry: a rule cannot read a skipped member, a variant or a tuple; send the count "
        "as a member of its own, or put it in options{.context = ...}");
    return 0;
  }
};

/// An entry's member as rules see it. One that is skipped does not exist in an arena.
template <class Entry>
constexpr auto readable_type() {
  if constexpr (Entry::has_rule && Entry::names == 0) {
    using rule = decltype(typename Entry::function{}(type_list<>{}, type_list<>{}, type_list<>{},
                                                     type_list<>{}));
    return std::conditional<rule::kind == shape::skip, unreadable, member_type<Entry>>{};
  } else {
    return std::type_identity<member_type<Entry>>{};
  }
}

template <class Entry>
using readable = typename decltype(readable_type<Entry>())::type;

template <class T>
constexpr auto view_type() {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return std::type_identity<checked>{};
  } else if constexpr (kind_is<T, kind::described>) {
    return std::type_identity<struct_view<T>>{};
  } else if constexpr (kind_is<T, kind::c_array, kind::std_array>) {
    return std::type_identity<array_view<T>>{};
  } else if constexpr (pointer_like<T> || kind_is<T, kind::span, kind::string_view, kind::string,
                                                  kind::sequence, kind::map, kind::optional>) {
    return std::type_identity<link_view<held<T>>>{};
  } else if constexpr (kind_is<T, kind::scalar, kind::bytes, kind::aggregate> &&
                       std::is_trivially_copyable_v<T>) {
    return std::type_identity<T>{};
  } else {
    return std::type_identity<unreadable>{};
  }
}

template <class T>
using view = typename decltype(view_type<std::remove_cv_t<T>>())::type;

template <class T>
FERRY_FLATTENED view<T> view_at(const spot& where) {
  if constexpr (std::is_same_v<view<T>, unreadable>) {
    return {};
  } else if constexpr (std::is_same_v<const T, const bool>) {
    return *where.address() != std::byte{0};
  } else if constexpr (std::is_enum_v<T>) {
    return view_at<std::underlying_type_t<T>>(where);
  } else if constexpr (std::is_integral_v<T> || std::is_same_v<const view<T>, const T>) {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), where.address(), sizeof(T));
    return std::bit_cast<std::remove_cv_t<T>>(bytes);
  } else {
    return view<T>(where);
  }
}

// Defined beside the flat types, which in turn depend on the types of views.
template <class T>
measure member_offset(std::size_t index);
template <class T, class Base>
measure base_offset();
template <class T>
measure size_of();

template <class T>
class array_view {
 public:
  explicit array_view(const spot& where) : where_(where) {}

  checked size() const { return traits<T>::size; }

  view<held<T>> operator[](checked index) const {
    const auto i = static_cast<std::uint64_t>(index.value());
    if (i >= traits<T>::size) throw_out_of_range(index.value(), traits<T>::size);
    const measure step = size_of<held<T>>();
    return view_at<held<T>>(where_ + measure{i * step[0], i * step[1]});
  }

  rule_values ferry_whole() const { return {.count = size(), .array = where_.address()}; }

 private:
  spot where_;
};

/// A pointer or a container. Its members are templates, because `T` may still be incomplete.
template <class T>
class link_view {
  template <class U>
  struct arrow {
    const view<U>* operator->() const { return &target; }
    view<U> target;
  };

 public:
  explicit link_view(const spot& where) : where_(where) {}

  checked size() const { return where_.scope->count(where_); }
  bool empty() const { return size() == 0; }
  explicit operator bool() const { return !empty(); }
  bool operator==(std::nullptr_t) const { return empty(); }

  template <class U = T>
  view<U> operator[](checked index) const {
    return view_at<U>(where_.scope->follow(where_, index.value()));
  }
  template <class U = T>
  view<U> operator*() const {
    return (*this)[0];
  }
  template <class U = T>
  arrow<U> operator->() const {
    return {**this};
  }

  /// The distance between two raw pointers, as in `self.end - self.begin`.
  checked operator-(const link_view& first) const {
    scope& in = *where_.scope;
    const auto bytes = static_cast<std::int64_t>(in.target(where_) - in.target(first.where_));
    return checked(bytes) / size_of<T>()[in.geometry()];
  }

  rule_values ferry_whole() const { return where_.scope->whole(where_); }

 private:
  spot where_;
};

template <class T, class Bases = bases_of<T>>
struct view_map;

template <class T, class... Bases>
struct view_map<T, type_list<Bases...>> {
  using bases = inherit<view<Bases>...>;

  template <std::uint64_t Key>
  using member = view<readable<entry_named<T, Key>>>;
};

template <class T>
struct struct_view : members_of<T, view_map<T>>::type {
  FERRY_FLATTENED explicit struct_view(const spot& where)
      : struct_view(where, bases_of<T>{}, entries_of<T>{},
                    std::make_index_sequence<decltype(description_of<T>())::size>{}) {}

 private:
  template <class... Bases, class... Entries, std::size_t... Index>
  FERRY_FLATTENED struct_view([[maybe_unused]] const spot& where, type_list<Bases...>,
                              type_list<Entries...>, std::index_sequence<Index...>)
      : members_of<T, view_map<T>>::type{
            {view_at<Bases>(where + base_offset<T, Bases>())...},
            view_at<readable<Entries>>(where + member_offset<T>(Index))...} {}
};

}  // namespace ferry::detail
