#pragma once

#include <ferry/flat/link.h>
#include <ferry/flat/sequence.h>

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace ferry {
namespace detail {

/// A standard string or view, which only host code can use.
template <class Text>
concept host_text = requires { typename Text::traits_type; };

}  // namespace detail

/// A `std::basic_string` in an arena or, with a const `Char`, a `std::basic_string_view`.
/// It compares, as they do, with another of its kind, with zero-terminated text and, on the host,
/// with a standard string or view.
template <class Char>
class flat_string {
 public:
  using value_type = std::remove_const_t<Char>;

  FERRY_HD std::size_t size() const { return size_.bits >> 2; }
  FERRY_HD bool empty() const { return size() == 0; }
  FERRY_HD Char* data() { return data_.operator->(); }
  FERRY_HD const Char* data() const { return data_.operator->(); }
  FERRY_HD Char* begin() { return data(); }
  FERRY_HD const Char* begin() const { return data(); }
  FERRY_HD Char* end() { return data() + size(); }
  FERRY_HD const Char* end() const { return data() + size(); }
  FERRY_HD Char& operator[](std::size_t i) { return data()[detail::in_range(i, size())]; }
  FERRY_HD const Char& operator[](std::size_t i) const {
    return data()[detail::in_range(i, size())];
  }

  FERRY_HD Char& front() { return (*this)[0]; }
  FERRY_HD const Char& front() const { return (*this)[0]; }
  FERRY_HD Char& back() { return (*this)[size() - 1]; }
  FERRY_HD const Char& back() const { return (*this)[size() - 1]; }

  /// A string has a terminator. A view need not.
  FERRY_HD const Char* c_str() const
    requires(!std::is_const_v<Char>)
  {
    return empty() && !data_ ? reinterpret_cast<const Char*>(&size_) : data();
  }

  /// Takes `count` characters of the same arena. A string needs a zero after them.
  FERRY_HD void assign(Char* text, std::size_t count) {
    data_ = text;
    size_ = detail::size_word::fixed(count);
  }

  /// For host code.
  operator std::basic_string_view<value_type>() const { return {data(), size()}; }

  /// Negative, zero or positive, as this sorts before, with or after the other text.
  FERRY_HD int compare(const value_type* text, std::size_t count) const {
    using unit = std::conditional_t<std::is_same_v<value_type, char>, unsigned char, value_type>;
    return detail::compare_elements(reinterpret_cast<const unit*>(data()), size(),
                                    reinterpret_cast<const unit*>(text), count);
  }
  FERRY_HD int compare(const value_type* text) const {
    std::size_t count = 0;
    while (text[count] != 0) ++count;
    return compare(text, count);
  }
  template <class Other>
  FERRY_HD int compare(const flat_string<Other>& other) const {
    return compare(other.data(), other.size());
  }

  // Written out, because kernels cannot use the result of `<=>`.
#define FERRY_DETAIL_COMPARISON(op)                                             \
  template <class Other>                                                        \
  FERRY_HD bool operator op(const flat_string<Other>& other) const {            \
    return compare(other) op 0;                                                 \
  }                                                                             \
  FERRY_HD friend bool operator op(const flat_string& a, const value_type* b) { \
    return a.compare(b) op 0;                                                   \
  }                                                                             \
  FERRY_HD friend bool operator op(const value_type* a, const flat_string& b) { \
    return 0 op b.compare(a);                                                   \
  }                                                                             \
  template <detail::host_text Text>                                             \
  friend bool operator op(const flat_string& a, const Text& b) {                \
    return a.compare(b.data(), b.size()) op 0;                                  \
  }                                                                             \
  template <detail::host_text Text>                                             \
  friend bool operator op(const Text& a, const flat_string& b) {                \
    return 0 op b.compare(a.data(), a.size());                                  \
  }
  FERRY_DETAIL_COMPARISON(==)
  FERRY_DETAIL_COMPARISON(<)
  FERRY_DETAIL_COMPARISON(>)
  FERRY_DETAIL_COMPARISON(<=)
  FERRY_DETAIL_COMPARISON(>=)
#undef FERRY_DETAIL_COMPARISON

  FERRY_HD friend void swap(flat_string& a, flat_string& b) noexcept {
    detail::swap_by_assignment(a, b);
  }

 private:
  link<Char> data_;
  detail::size_word size_;
};

}  // namespace ferry
