#pragma once

#include <ferry/flat/bounds.h>
#include <ferry/format/config.h>

#include <cstddef>

namespace ferry::detail {

/// Indexing and iteration for a `Derived` that has `data()` and `size()`.
template <class Derived>
class sequence {
 public:
  FERRY_HD bool empty() const { return self().size() == 0; }

  FERRY_HD auto* begin() { return self().data(); }
  FERRY_HD auto* begin() const { return self().data(); }
  FERRY_HD auto* end() { return begin() + self().size(); }
  FERRY_HD auto* end() const { return begin() + self().size(); }

  FERRY_HD auto& operator[](std::size_t index) { return begin()[in_range(index, self().size())]; }
  FERRY_HD auto& operator[](std::size_t index) const {
    return begin()[in_range(index, self().size())];
  }

  FERRY_HD auto& front() { return (*this)[0]; }
  FERRY_HD auto& front() const { return (*this)[0]; }
  FERRY_HD auto& back() { return (*this)[self().size() - 1]; }
  FERRY_HD auto& back() const { return (*this)[self().size() - 1]; }

 private:
  FERRY_HD Derived& self() { return static_cast<Derived&>(*this); }
  FERRY_HD const Derived& self() const { return static_cast<const Derived&>(*this); }
};

/// Lexicographic order: negative, zero or positive.
template <class A, class B>
FERRY_HD int compare_elements(const A* a, std::size_t a_size, const B* b, std::size_t b_size) {
  for (std::size_t i = 0; i < a_size && i < b_size; ++i) {
    if (a[i] < b[i]) return -1;
    if (b[i] < a[i]) return 1;
  }
  return static_cast<int>(a_size > b_size) - static_cast<int>(a_size < b_size);
}

template <class A, class B>
FERRY_HD bool operator==(const sequence<A>& a, const sequence<B>& b) {
  if (a.end() - a.begin() != b.end() - b.begin()) return false;
  const auto* other = b.begin();
  for (const auto& element : a) {
    if (!(element == *other++)) return false;
  }
  return true;
}

template <class A, class B>
FERRY_HD bool operator<(const sequence<A>& a, const sequence<B>& b) {
  return compare_elements(a.begin(), a.end() - a.begin(), b.begin(), b.end() - b.begin()) < 0;
}

}  // namespace ferry::detail
