#pragma once

#include <ferry/flat/link.h>

#include <cstdint>
#include <new>
#include <optional>
#include <type_traits>

namespace ferry {

/// A `std::optional` in an arena: one byte that says whether there is a value, then the value.
template <class T>
class flat_optional {
 public:
  using value_type = T;

  FERRY_HD bool has_value() const { return engaged_ != 0; }
  FERRY_HD explicit operator bool() const { return has_value(); }

  FERRY_HD T& operator*() { return value_; }
  FERRY_HD const T& operator*() const { return value_; }
  FERRY_HD T* operator->() { return &value_; }
  FERRY_HD const T* operator->() const { return &value_; }
  FERRY_HD std::remove_const_t<T> value_or(const T& other) const {
    return has_value() ? value_ : other;
  }

  /// Engages it with a value-initialised `T`, and returns that.
  FERRY_HD T& emplace() {
    engaged_ = 1;
    return *::new (&value_) T{};
  }
  FERRY_HD void reset() { engaged_ = 0; }

  FERRY_HD flat_optional& operator=(const T& value) {
    value_ = value;
    engaged_ = 1;
    return *this;
  }
  FERRY_HD flat_optional& operator=(std::nullopt_t) {
    reset();
    return *this;
  }

  FERRY_HD friend void swap(flat_optional& a, flat_optional& b) noexcept {
    detail::swap_by_assignment(a, b);
  }

 private:
  std::uint8_t engaged_ = 0;
  T value_;
};

}  // namespace ferry
