#pragma once

#include <ferry/flat/link.h>
#include <ferry/flat/sequence.h>

#include <cstddef>
#include <type_traits>

namespace ferry {

/// A `std::span` in an arena. Like one, it owns nothing and its constness is shallow.
template <class T>
class flat_span : public detail::sequence<flat_span<T>> {
 public:
  using value_type = std::remove_cv_t<T>;

  FERRY_HD std::size_t size() const { return size_.bits >> 2; }
  FERRY_HD T* data() const { return data_.operator->(); }

  /// Makes this a view of `count` elements of the same arena.
  FERRY_HD void assign(T* elements, std::size_t count) {
    data_ = elements;
    size_ = detail::size_word::fixed(count);
  }

  FERRY_HD friend void swap(flat_span& a, flat_span& b) noexcept {
    detail::swap_by_assignment(a, b);
  }

 private:
  link<T> data_;
  detail::size_word size_;
};

}  // namespace ferry
