#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace ferry::detail {

// The engine catches these, and adds the path of the member whose rule it is.
[[noreturn]] void throw_overflow();
[[noreturn]] void throw_out_of_range(std::int64_t index, std::uint64_t size);

/// The integer that rules compute with: 64 bits, signed, and aware of overflow and of division
/// by zero. Integers and enums convert to it, but it converts to nothing.
class checked {
 public:
  template <class Integer>
    requires std::is_integral_v<Integer> || std::is_enum_v<Integer>
  constexpr checked(Integer value) : value_(static_cast<std::int64_t>(value)) {
    if constexpr (std::is_unsigned_v<Integer>) valid_ = value_ >= 0;
  }

  /// Throws if the computation overflowed.
  constexpr std::int64_t value() const {
    if (!valid_) throw_overflow();
    return value_;
  }

  constexpr explicit operator bool() const { return value() != 0; }

  friend constexpr checked operator+(checked a, checked b) {
    const bool overflow = __builtin_add_overflow(a.value_, b.value_, &a.value_);
    return a.unless(overflow, b);
  }
  friend constexpr checked operator-(checked a, checked b) {
    const bool overflow = __builtin_sub_overflow(a.value_, b.value_, &a.value_);
    return a.unless(overflow, b);
  }
  friend constexpr checked operator*(checked a, checked b) {
    const bool overflow = __builtin_mul_overflow(a.value_, b.value_, &a.value_);
    return a.unless(overflow, b);
  }
  friend constexpr checked operator/(checked a, checked b) {
    if (!divides(a, b)) return a.unless(true, b);
    a.value_ /= b.value_;
    return a.unless(false, b);
  }
  friend constexpr checked operator%(checked a, checked b) { return a - a / b * b; }
  friend constexpr checked operator<<(checked a, checked b) { return a * power_of_two(b); }
  friend constexpr checked operator>>(checked a, checked b) {
    const bool overflow = b.value_ < 0 || b.value_ > 63;
    a.value_ >>= b.value_ & 63;
    return a.unless(overflow, b);
  }
  friend constexpr checked operator&(checked a, checked b) {
    a.value_ &= b.value_;
    return a.unless(false, b);
  }
  friend constexpr checked operator|(checked a, checked b) { return ~(~a & ~b); }
  friend constexpr checked operator^(checked a, checked b) { return (a | b) & ~(a & b); }
  friend constexpr checked operator~(checked a) { return -1 - a; }
  friend constexpr checked operator-(checked a) { return 0 - a; }

  friend constexpr bool operator==(checked a, checked b) { return a.value() == b.value(); }
  friend constexpr auto operator<=>(checked a, checked b) { return a.value() <=> b.value(); }

 private:
  constexpr checked unless(bool overflow, checked other) {
    valid_ = valid_ && other.valid_ && !overflow;
    return *this;
  }

  static constexpr bool divides(checked a, checked b) {
    return b.value_ != 0 &&
           (b.value_ != -1 || a.value_ != std::numeric_limits<std::int64_t>::min());
  }

  static constexpr checked power_of_two(checked n) {
    return checked(std::uint64_t{1} << (n.value_ & 63)).unless(n.value_ < 0 || n.value_ > 63, n);
  }

  std::int64_t value_;
  bool valid_ = true;
};

}  // namespace ferry::detail

namespace ferry {

/// The smaller and the larger of two values in a rule.
constexpr detail::checked min(detail::checked a, detail::checked b) { return b < a ? b : a; }
constexpr detail::checked max(detail::checked a, detail::checked b) { return a < b ? b : a; }

}  // namespace ferry
