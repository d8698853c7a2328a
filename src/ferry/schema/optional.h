#pragma once

#include <ferry/format/config.h>

namespace ferry {

/// The value of a scalar field declared `= null`. Kernels cannot call `std::optional`.
template <class T>
class wire_optional {
 public:
  wire_optional() = default;
  FERRY_HD explicit wire_optional(T value) : value_(value), present_(true) {}

  FERRY_HD bool has_value() const { return present_; }
  FERRY_HD explicit operator bool() const { return present_; }

  /// The value, which must be present.
  FERRY_HD T operator*() const { return value_; }
  FERRY_HD T value() const { return value_; }
  FERRY_HD T value_or(T fallback) const { return present_ ? value_ : fallback; }

  FERRY_HD bool operator==(T other) const { return present_ && value_ == other; }

 private:
  T value_{};
  bool present_ = false;
};

}  // namespace ferry
