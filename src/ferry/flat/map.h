#pragma once

#include <ferry/flat/link.h>
#include <ferry/flat/sequence.h>
#include <ferry/flat/tuple.h>

#include <cstddef>
#include <type_traits>

namespace ferry {

/// A map or, with a void `Mapped`, a set in an arena, ordered or not on the host. Its entries are
/// contiguous and ascend by the keys' `<`. Lookups take anything that compares with a key.
template <class Key, class Mapped>
class flat_map {
  static constexpr bool is_set = std::is_void_v<Mapped>;

 public:
  using key_type = Key;
  using value_type = std::conditional_t<is_set, const Key, flat_pair<const Key, Mapped>>;

  FERRY_HD std::size_t size() const { return size_.bits >> 2; }
  FERRY_HD bool empty() const { return size() == 0; }
  FERRY_HD value_type* begin() { return entries_.operator->(); }
  FERRY_HD const value_type* begin() const { return entries_.operator->(); }
  FERRY_HD value_type* end() { return begin() + size(); }
  FERRY_HD const value_type* end() const { return begin() + size(); }

  /// The first entry whose key is not below `key`, or `end()`.
  template <class Other = Key>
  FERRY_HD value_type* lower_bound(const Other& key) {
    return begin() + rank(key);
  }
  template <class Other = Key>
  FERRY_HD const value_type* lower_bound(const Other& key) const {
    return begin() + rank(key);
  }

  /// The first entry with this key, or `end()`.
  template <class Other = Key>
  FERRY_HD value_type* find(const Other& key) {
    const std::size_t index = rank(key);
    return matches(index, key) ? begin() + index : end();
  }
  template <class Other = Key>
  FERRY_HD const value_type* find(const Other& key) const {
    return const_cast<flat_map&>(*this).find(key);
  }

  template <class Other = Key>
  FERRY_HD bool contains(const Other& key) const {
    return matches(rank(key), key);
  }
  template <class Other = Key>
  FERRY_HD std::size_t count(const Other& key) const {
    const std::size_t first = rank(key);
    std::size_t last = first;
    while (matches(last, key)) ++last;
    return last - first;
  }

  FERRY_HD friend void swap(flat_map& a, flat_map& b) noexcept { detail::swap_by_assignment(a, b); }

 private:
  FERRY_HD const Key& key_at(std::size_t index) const {
    if constexpr (is_set) {
      return begin()[index];
    } else {
      return begin()[index].first;
    }
  }

  /// Compares integers by value, so that `find(3)` on unsigned keys is right and quiet.
  template <class A, class B>
  FERRY_HD static bool less(const A& a, const B& b) {
    if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
      return static_cast<__int128_t>(a) < static_cast<__int128_t>(b);
    } else {
      return a < b;
    }
  }

  template <class Other>
  FERRY_HD std::size_t rank(const Other& key) const {
    std::size_t first = 0;
    for (std::size_t length = size(); length > 0;) {
      const std::size_t half = length / 2;
      if (less(key_at(first + half), key)) {
        first += half + 1;
        length -= half + 1;
      } else {
        length = half;
      }
    }
    return first;
  }

  template <class Other>
  FERRY_HD bool matches(std::size_t index, const Other& key) const {
    return index < size() && !less(key, key_at(index));
  }

  link<value_type> entries_;
  detail::size_word size_;
};

template <class Key>
using flat_set = flat_map<Key, void>;

}  // namespace ferry
