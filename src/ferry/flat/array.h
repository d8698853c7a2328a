#pragma once

#include <ferry/flat/sequence.h>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace ferry {

/// A `std::array` in an arena. It exists because kernels cannot call `std::array`'s members.
template <class T, std::size_t Size>
class flat_array : public detail::sequence<flat_array<T, Size>> {
 public:
  using value_type = T;

  flat_array() = default;

  template <class... Values>
    requires(sizeof...(Values) == Size && Size > 0 && (std::is_convertible_v<Values, T> && ...))
  FERRY_HD flat_array(const Values&... values) : elements_{static_cast<T>(values)...} {}

  FERRY_HD static constexpr std::size_t size() { return Size; }
  FERRY_HD T* data() { return elements_; }
  FERRY_HD const T* data() const { return elements_; }

  FERRY_HD friend void swap(flat_array& a, flat_array& b) noexcept {
    for (std::size_t i = 0; i != Size; ++i) {
      T first{};
      first = a[i];
      a[i] = b[i];
      b[i] = first;
    }
  }

 private:
  T elements_[Size > 0 ? Size : 1];
};

}  // namespace ferry
