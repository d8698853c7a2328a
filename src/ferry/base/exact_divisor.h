#pragma once

#include <ferry/format/config.h>

#include <bit>
#include <cstdint>

namespace ferry::detail {

/// Divides multiples of a number by it, in one multiplication.
class exact_divisor {
 public:
  exact_divisor() = default;

  explicit exact_divisor(std::uint64_t divisor) : shift_(std::countr_zero(divisor)) {
    // Newton's method finds the odd part's inverse modulo 2^64. Each step doubles the right bits.
    const std::uint64_t odd = inverse_ = divisor >> shift_;
    while (odd * inverse_ != 1) inverse_ *= 2 - odd * inverse_;
  }

  /// For any other number the result is larger than every true quotient.
  FERRY_INLINE std::uint64_t operator()(std::uint64_t multiple) const {
    return std::rotr(multiple * inverse_, shift_);
  }

 private:
  std::uint64_t inverse_ = 1;
  int shift_ = 0;
};

}  // namespace ferry::detail
