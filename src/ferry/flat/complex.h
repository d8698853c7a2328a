#pragma once

#include <ferry/format/config.h>

namespace ferry {

/// A `std::complex` in an arena, with the same layout.
template <class T>
class flat_complex {
 public:
  using value_type = T;

  FERRY_HD constexpr flat_complex(T real = 0, T imag = 0) : real_(real), imag_(imag) {}

  FERRY_HD constexpr T real() const { return real_; }
  FERRY_HD constexpr T imag() const { return imag_; }
  FERRY_HD constexpr void real(T value) { real_ = value; }
  FERRY_HD constexpr void imag(T value) { imag_ = value; }

  FERRY_HD friend constexpr flat_complex conj(flat_complex z) { return {z.real_, -z.imag_}; }
  FERRY_HD friend constexpr T norm(flat_complex z) { return z.real_ * z.real_ + z.imag_ * z.imag_; }

  FERRY_HD friend constexpr flat_complex operator-(flat_complex z) { return {-z.real_, -z.imag_}; }
  FERRY_HD friend constexpr flat_complex operator+(flat_complex a, flat_complex b) {
    return {a.real_ + b.real_, a.imag_ + b.imag_};
  }
  FERRY_HD friend constexpr flat_complex operator-(flat_complex a, flat_complex b) {
    return a + -b;
  }
  FERRY_HD friend constexpr flat_complex operator*(flat_complex a, flat_complex b) {
    return {a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_};
  }
  FERRY_HD friend constexpr bool operator==(flat_complex a, flat_complex b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }
  FERRY_HD constexpr flat_complex& operator+=(flat_complex z) { return *this = *this + z; }
  FERRY_HD constexpr flat_complex& operator-=(flat_complex z) { return *this = *this - z; }
  FERRY_HD constexpr flat_complex& operator*=(flat_complex z) { return *this = *this * z; }

 private:
  T real_;
  T imag_;
};

}  // namespace ferry
